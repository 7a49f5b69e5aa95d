#pragma once

#include <cstddef>

#include "kernels/finish.h"
#include "kernels/window.h"

// A patch is what the window covers for one output pixel: tap by tap, and in each tap, channel by
// channel. A convolution is a matrix product of patches and weights.
namespace lanewise::kernels {

/// The floats between patches in `gatherPatches`, with room for stores of whole vectors.
constexpr size_t patchStride(size_t patchSize) { return roundUp(patchSize + 3, 4); }

/// Copies the patches of a few output pixels, with zeros for padding. Of each input pixel's
/// `pixelStride` floats, it takes the first `channels`.
void gatherPatches(const Window& window, const float* input, size_t pixelStride, size_t channels,
                   Range pixels, float* patches);

/// The reverse, for a transposed convolution: sums what overlapping patches hold for each pixel
/// of the window's *input*, and finishes the sums. `patches` is dense, and holds
/// [output pixel][group][tap][channel]. A unit of work is one line of the image.
void scatterPatches(const Window& window, const float* patches, size_t groups, size_t channels,
                    const Finish& finish, float* image, Range lines);

}  // namespace lanewise::kernels
