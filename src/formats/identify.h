#pragma once

#include <cstdint>

#include "formats/byte_source.h"

namespace lanewise {

enum class Format : uint8_t { Onnx, Tflite };

/// Tells the format from the first bytes. Any other file is an error that names what it is.
Format identifyFormat(const ByteSource& source);

}  // namespace lanewise
