#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

// `size_t` has 32 bits in wasm, so sizes that come from users are combined here.
namespace lanewise {

/// The largest count of bytes or elements. Any offset within it also fits a signed stride.
inline constexpr size_t kMaxSize = 0x7fff0000;

[[noreturn]] void failSize(uint64_t size);

inline size_t checkedSize(uint64_t size) {
  if (size > kMaxSize) failSize(size);
  return static_cast<size_t>(size);
}

inline size_t checkedAdd(size_t a, size_t b) { return checkedSize(uint64_t{a} + b); }

template <class... Rest>
size_t checkedMultiply(size_t first, Rest... rest) {
  ((first = checkedSize(uint64_t{first} * rest)), ...);
  return first;
}

constexpr size_t divideUp(size_t size, size_t step) {
  return size == 0 ? 0 : (size - 1) / step + 1;
}

constexpr size_t roundUp(size_t size, size_t step) { return divideUp(size, step) * step; }

/// A half-open run of indices: the share of work that one call of a kernel does.
struct Range {
  size_t begin = 0;
  size_t end = 0;

  constexpr size_t size() const { return end - begin; }

  /// The items that these units cover, where a unit is `unitSize` items out of `total`.
  constexpr Range scaled(size_t unitSize, size_t total) const {
    return {std::min(begin * unitSize, total), std::min(end * unitSize, total)};
  }
};

/// The items of one unit.
constexpr Range unitRange(size_t unit, size_t unitSize, size_t total) {
  return Range{unit, unit + 1}.scaled(unitSize, total);
}

/// Sees `units` as cells of a grid `width` wide, and calls `visit(row, columns)` for each row.
void forEachRow(Range units, size_t width, const auto& visit) {
  for (size_t unit = units.begin; unit < units.end;) {
    const size_t column = unit % width;
    const size_t count = std::min(width - column, units.end - unit);
    visit(unit / width, Range{column, column + count});
    unit += count;
  }
}

}  // namespace lanewise
