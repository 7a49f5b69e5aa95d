#pragma once

#include <cstddef>

#include "kernels/finish.h"
#include "kernels/panels.h"
#include "kernels/window.h"

namespace lanewise::kernels {

/// Winograd's method for a 3x3 convolution of stride 1. A tile of 4x4 outputs takes 36
/// multiplications for each pair of channels, where the direct way takes 144.
///
/// A block of tiles goes through three steps while it is in cache: transform the input, multiply
/// one matrix for each of the 36 points, and transform back. Each step can also be done in parts.
/// Transformed weights are four times as large, so they are made in each run, and never kept.
struct Winograd {
  static constexpr size_t kTile = 4;
  static constexpr size_t kSide = kTile + 2;
  static constexpr size_t kPoints = kSide * kSide;

  Window window;
  /// Of one point's weights: channels x filters.
  Panels layout;

  struct Block {
    Range tiles;
    /// `blockBytes` that carry the tiles from step to step.
    float* matrices;
  };

  size_t blockBytes(size_t tiles) const;
  size_t workspaceBytes() const;

  /// From the panels of a direct convolution to a packed matrix for each point.
  void transformWeights(const float* direct, float* transformed, Range panels) const;
  void transformInput(const float* input, const Block& block, Range tiles, void* workspace) const;
  void multiply(const float* transformed, const Block& block) const;
  /// The same for weights that only one block uses, which are transformed a little at a time.
  void transformAndMultiply(const float* direct, const Block& block, Range panels,
                            void* workspace) const;
  /// Returns false if a sum is not finite. Then NaN has spread over its whole tile.
  [[nodiscard]] bool transformOutput(const Block& block, Range tiles, const Finish& finish,
                                     float* output, void* workspace) const;

  /// Calls `visit(pixels)` for each run of output pixels that these tiles cover.
  void forEachOutputRun(Range tiles, const auto& visit) const {
    forEachRow(tiles, tilesAcross(), [&](size_t tileRow, Range tileColumns) {
      const Range xs = tileColumns.scaled(kTile, window.width.output);
      const Range ys = unitRange(tileRow % tilesDown(), kTile, window.height.output);
      for (size_t y = ys.begin; y < ys.end; ++y) {
        const size_t first =
            (tileRow / tilesDown() * window.height.output + y) * window.width.output;
        visit(Range{first + xs.begin, first + xs.end});
      }
    });
  }

  size_t tilesAcross() const { return divideUp(window.width.output, kTile); }
  size_t tilesDown() const { return divideUp(window.height.output, kTile); }
  size_t tiles() const { return window.batch * tilesDown() * tilesAcross(); }
};

}  // namespace lanewise::kernels
