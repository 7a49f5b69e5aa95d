#pragma once

#include <cstddef>
#include <vector>

#include "base/buffer.h"

namespace lanewise {

/// One allocation for all that a run needs along the way. Blocks that are never alive together
/// share addresses.
class Arena {
 public:
  /// Adds a block that is alive from one step to another, inclusive, and returns its index.
  size_t addBlock(size_t firstStep, size_t lastStep);
  void resize(size_t block, size_t bytes) { blocks_[block].bytes = bytes; }
  /// Says that a step runs at the same time as an earlier one, or else as itself.
  void setTime(size_t step, size_t earlierStep);

  /// Gives every block an address. If all still fit where they are, none moves.
  void place();

  std::byte* address(size_t block) const { return memory_.data() + blocks_[block].offset; }

 private:
  struct Block {
    size_t firstStep;
    size_t lastStep;
    size_t bytes = 0;
    size_t offset = 0;
    size_t capacity = 0;
  };

  /// In the order of their first steps.
  std::vector<Block> blocks_;
  /// For each step.
  std::vector<size_t> times_;
  bool timesChanged_ = false;
  Buffer memory_;
};

}  // namespace lanewise
