#pragma once

#include "kernels/integer_product.h"
#include "kernels/window.h"

namespace lanewise::kernels {

size_t maxPoolWorkspaceBytes(const Window& window, size_t channels);

/// Max pooling of bytes, which ignores the padding.
void maxPoolBytes(const Window& window, size_t channels, Activations input, uint8_t* output,
                  uint8_t* workspace, Range outputLines);

}  // namespace lanewise::kernels
