#include "runtime/arena.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/size.h"

namespace lanewise {
namespace {

/// Hands out ranges of an address space that grows as need be, by best fit.
class AddressSpace {
 public:
  size_t size() const { return size_; }

  size_t take(size_t bytes) {
    const auto best = bySize_.lower_bound({bytes, 0});
    size_t begin = size_;
    if (best != bySize_.end()) {
      const auto [available, start] = *best;
      begin = start;
      removeGap(begin);
      addGap({begin + bytes, begin + available});
    } else if (!ends_.empty() && ends_.rbegin()->second == size_) {
      begin = ends_.rbegin()->first;
      removeGap(begin);
    }
    size_ = std::max(size_, checkedAdd(begin, bytes));
    return begin;
  }

  void giveBack(Range range) {
    if (ends_.contains(range.end)) range.end = removeGap(range.end);
    if (const auto after = ends_.lower_bound(range.begin);
        after != ends_.begin() && std::prev(after)->second == range.begin) {
      range.begin = std::prev(after)->first;
      removeGap(range.begin);
    }
    addGap(range);
  }

 private:
  void addGap(Range gap) {
    if (gap.size() == 0) return;
    ends_[gap.begin] = gap.end;
    bySize_.emplace(gap.size(), gap.begin);
  }

  /// Returns its end.
  size_t removeGap(size_t begin) {
    const size_t end = ends_.extract(begin).mapped();
    bySize_.erase({end - begin, begin});
    return end;
  }

  /// Of the gaps, by their beginnings.
  std::map<size_t, size_t> ends_;
  std::set<std::pair<size_t, size_t>> bySize_;
  size_t size_ = 0;
};

}  // namespace

size_t Arena::addBlock(size_t firstStep, size_t lastStep) {
  blocks_.push_back({firstStep, lastStep});
  while (times_.size() <= lastStep) times_.push_back(times_.size());
  return blocks_.size() - 1;
}

void Arena::setTime(size_t step, size_t earlierStep) {
  timesChanged_ |= std::exchange(times_[step], earlierStep) != earlierStep;
}

void Arena::place() {
  const auto fits = [](const Block& block) { return block.bytes <= block.capacity; };
  if (!std::exchange(timesChanged_, false) && memory_.data() && std::ranges::all_of(blocks_, fits))
    return;

  // Without memory, a failure below leaves the next call to start over.
  Buffer memory = std::move(memory_);
  AddressSpace space;
  std::set<std::pair<size_t, size_t>> aliveUntil;
  for (size_t index = 0; index < blocks_.size(); ++index) {
    Block& block = blocks_[index];
    while (!aliveUntil.empty() && aliveUntil.begin()->first < times_[block.firstStep]) {
      const Block& dead = blocks_[aliveUntil.extract(aliveUntil.begin()).value().second];
      space.giveBack({dead.offset, dead.offset + dead.capacity});
    }
    block.capacity = roundUp(block.bytes, Buffer::kAlignment);
    block.offset = block.capacity == 0 ? 0 : space.take(block.capacity);
    if (block.capacity > 0) aliveUntil.emplace(block.lastStep, index);
  }
  if (!memory.data() || memory.size() < space.size()) {
    memory = {};
    memory = Buffer(space.size());
  }
  memory_ = std::move(memory);
}

}  // namespace lanewise
