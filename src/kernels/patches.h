#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/finish.h"
#include "kernels/window.h"

// A patch is what the window covers for one output pixel: tap by tap, and in each tap, channel by
// channel. A convolution is a matrix product of patches and weights.
namespace lanewise::kernels {

/// The elements between patches in `gatherPatches`, with room for stores of whole vectors.
template <class T = float>
constexpr size_t patchStride(size_t patchSize) {
  return roundUp(patchSize * sizeof(T) + 15, 16) / sizeof(T);
}

/// Whether each patch is one input pixel, with none skipped, so the image is already the matrix.
inline bool patchesArePixels(const Window& window) {
  return std::ranges::all_of(std::array{window.depth, window.height, window.width}, [](auto axis) {
    return axis.kernel == 1 && axis.stride == 1 && axis.output == axis.input;
  });
}

/// Copies the patches of a few output pixels, with zeros for padding. Of each input pixel's
/// `pixelStride` floats, it takes the first `channels`.
void gatherPatches(const Window& window, const float* input, size_t pixelStride, size_t channels,
                   Range pixels, float* patches);
/// The same for quantised images, whose padding is their zero point.
void gatherPatches(const Window& window, const uint8_t* input, size_t pixelStride, size_t channels,
                   Range pixels, uint8_t padding, uint8_t* patches);

/// Copies `columns` pixels of each line that the kernel covers, from where the window of output
/// pixel `x` begins, with zeros for padding.
void gatherLines(const Window& window, const float* input, size_t channels, size_t outputLine,
                 size_t x, size_t columns, float* lines);

/// The reverse of `gatherPatches`, for a transposed convolution: sums what overlapping patches hold
/// for each pixel of the window's *input*, and finishes the sums. `patches` is dense, and holds
/// [output pixel][group][tap][channel]. A unit of work is one line of the image.
void scatterPatches(const Window& window, const float* patches, size_t groups, size_t channels,
                    const Finish& finish, float* image, Range lines);

}  // namespace lanewise::kernels
