#pragma once

#include <cstddef>

#include "kernels/finish.h"
#include "kernels/panels.h"
#include "kernels/window.h"

// Winograd's method for a 3x3 convolution of stride 1. A square tile of 2 or 4 outputs a side
// takes 16 or 36 multiplications for each pair of channels, where the direct way takes 36 or 144.
// The weights grow by 16/9 or 36/9: they become one channels x filters matrix for each of those.
namespace lanewise::kernels {

constexpr size_t winogradMatrices(size_t tile) { return (tile + 2) * (tile + 2); }

/// `weights` is [filters, 3, 3, channels]. A unit of work is one panel of every matrix.
void packWinograd(size_t tile, const Panels& layout, const float* weights, float* packed,
                  Range panels);

/// Back to the panels of a direct convolution, which are nine times as deep.
void unpackWinograd(size_t tile, const Panels& layout, const float* packed, float* direct);

/// A block of tiles goes through all three steps while it is in cache: transform the input,
/// multiply, and transform back. Each step can also be done in parts.
struct Winograd {
  size_t tile;
  Window window;
  Panels layout;

  struct Block {
    Range tiles;
    /// `blockBytes()` that carry the tiles from step to step.
    float* matrices;
  };

  size_t blocks() const { return divideUp(tiles(), blockTiles()); }
  Block block(size_t index, void* matrices) const {
    return {tilesOf(index), static_cast<float*>(matrices)};
  }
  size_t blockBytes() const;
  /// What a transform needs at `spare`, for the pixels that lie outside the image.
  size_t spareBytes() const;

  /// The input must be finite: an infinity would spread NaN over its whole tile.
  void transformInput(const float* input, const Block& block, Range tiles, void* spare) const;
  void multiply(const float* weights, const Block& block, Range points) const;
  void transformOutput(const Block& block, Range tiles, const Finish& finish, float* output,
                       void* spare) const;

  /// Calls `visit(pixels)` for each run of output pixels that these tiles cover.
  void forEachOutputRun(Range tiles, const auto& visit) const {
    forEachRow(tiles, tilesAcross(), [&](size_t tileRow, Range tileColumns) {
      const Range xs = tileColumns.scaled(tile, window.width.output);
      const Range ys = unitRange(tileRow % tilesDown(), tile, window.height.output);
      for (size_t y = ys.begin; y < ys.end; ++y) {
        const size_t first =
            (tileRow / tilesDown() * window.height.output + y) * window.width.output;
        visit(Range{first + xs.begin, first + xs.end});
      }
    });
  }

  size_t tilesAcross() const { return divideUp(window.width.output, tile); }
  size_t tilesDown() const { return divideUp(window.height.output, tile); }
  size_t tiles() const { return window.batch * tilesDown() * tilesAcross(); }
  size_t blockTiles() const;
  Range tilesOf(size_t block) const { return unitRange(block, blockTiles(), tiles()); }
};

}  // namespace lanewise::kernels
