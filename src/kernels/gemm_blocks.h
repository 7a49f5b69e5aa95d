#pragma once

#include <algorithm>
#include <cstddef>

#include "kernels/gemm.h"

namespace lanewise::kernels {

/// Cuts a matrix product into units of work that suit the caches. Blocks that share rows are
/// numbered together. The depth is never cut: panels stream from the second-level cache as fast as
/// 128-bit arithmetic can use them.
class GemmBlocks {
 public:
  struct Block {
    Range rows;
    Range panels;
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

  size_t count() const { return divideUp(rows_, blockRows_) * columnBlocks(); }
  size_t mostRows() const { return blockRows_; }

  Block operator[](size_t index) const {
    return {unitRange(index / columnBlocks(), blockRows_, rows_),
            unitRange(index % columnBlocks(), blockPanels_, panels_)};
  }

 private:
  size_t columnBlocks() const { return divideUp(panels_, blockPanels_); }

  size_t rows_;
  size_t panels_;
  size_t blockRows_;
  size_t blockPanels_;
};

}  // namespace lanewise::kernels
