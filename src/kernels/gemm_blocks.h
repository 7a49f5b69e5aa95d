#pragma once

#include <algorithm>
#include <cstddef>

#include "kernels/gemm.h"

namespace lanewise::kernels {

/// Cuts matrix products into blocks that suit the caches. The depth is never cut: panels stream
/// from the second-level cache as fast as 128-bit arithmetic can use them.
///
/// A unit of work is narrower than a block, so that threads can share even a product of one row.
/// Units that run together are joined into blocks again.
class GemmBlocks {
 public:
  struct Block {
    /// Which product, where units are numbered through several.
    size_t matrix;
    Range rows;
    Range panels;
    /// False if the block visited just before had the same rows.
    bool startsRows;
  };

  GemmBlocks(size_t rows, const Panels& layout) : rows_(rows), panels_(layout.count()) {
    constexpr size_t kFirstLevelFloats = 6 * 1024;
    constexpr size_t kSecondLevelFloats = 96 * 1024;
    size_t wanted = 0;
    if (uint64_t{layout.depth} * layout.columns <= kSecondLevelFloats) {
      // The weights stay in cache, so a few whole rows at a time keep the rest there too.
      wanted = std::max(kFirstLevelFloats / (layout.depth + layout.columns), 2 * kGemmRowStep);
      blockPanels_ = panels_;
    } else {
      // Every block of rows streams all the weights from memory, so have few.
      wanted = std::clamp(kSecondLevelFloats / layout.depth, 5 * kGemmRowStep, 16 * kGemmRowStep);
      blockPanels_ = 16;
    }
    const size_t blocks = std::max(rows / wanted, size_t{1});
    blockRows_ = std::min(roundUp(divideUp(rows, blocks), kGemmRowStep), std::max(rows, size_t{1}));
  }

  /// In one product.
  size_t units() const { return rowBlocks() * unitsAcross(); }
  size_t mostRows() const { return blockRows_; }

  void forEach(Range units, const auto& visit) const {
    forEachRow(units, unitsAcross(), [&](size_t band, Range across) {
      const Range rows = unitRange(band % rowBlocks(), blockRows_, rows_);
      const Range panels = across.scaled(kUnitPanels, panels_);
      for (size_t first = panels.begin; first < panels.end; first += blockPanels_) {
        visit(Block{.matrix = band / rowBlocks(),
                    .rows = rows,
                    .panels = {first, std::min(first + blockPanels_, panels.end)},
                    .startsRows = first == panels.begin});
      }
    });
  }

 private:
  /// Three whole cache lines of each row of results.
  static constexpr size_t kUnitPanels = 4;

  size_t rowBlocks() const { return divideUp(rows_, blockRows_); }
  size_t unitsAcross() const { return divideUp(panels_, kUnitPanels); }

  size_t rows_;
  size_t panels_;
  size_t blockRows_;
  size_t blockPanels_;
};

}  // namespace lanewise::kernels
