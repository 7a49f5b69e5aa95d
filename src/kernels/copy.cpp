#include "kernels/copy.h"

#include <bit>
#include <cstring>

#include "simd/vector.h"

namespace lanewise::kernels {
namespace {

constexpr auto kVectorBytes = simd::kVectorBytes;
/// Past this, the engine's memcpy repays the call out of wasm.
constexpr size_t kLongItem = 512;

/// Copies an item of `Width` to `2 * Width` bytes as two moves that may overlap.
template <size_t Width>
void copyEnds(const std::byte* from, std::byte* to, size_t size) {
  std::memcpy(to, from, Width);
  std::memcpy(to + size - Width, from + size - Width, Width);
}

[[clang::no_builtin("memcpy")]] void copyVectors(const std::byte* from, std::byte* to,
                                                 size_t size) {
  const size_t last = size - kVectorBytes;
  for (size_t at = 0; at < last; at += kVectorBytes) {
    __builtin_memcpy_inline(to + at, from + at, kVectorBytes);
  }
  __builtin_memcpy_inline(to + last, from + last, kVectorBytes);
}

/// Calls `loop` with the fastest way to copy one item, so the choice is made outside the loop.
void withItemCopier(size_t size, const auto& loop) {
  const auto exactly = [&]<size_t Size> {
    loop([](const std::byte* from, std::byte* to) { std::memcpy(to, from, Size); });
  };
  const auto between = [&]<size_t Width> {
    loop([size](const std::byte* from, std::byte* to) { copyEnds<Width>(from, to, size); });
  };
  if (size == 1) return exactly.template operator()<1>();
  if (size == 4) return exactly.template operator()<4>();
  if (size == 8) return exactly.template operator()<8>();
  if (size == 0) return;
  if (size < 4) return between.template operator()<2>();
  if (size < 8) return between.template operator()<4>();
  if (size < kVectorBytes) return between.template operator()<8>();
  loop([size](const std::byte* from, std::byte* to) {
    if (size < kLongItem) {
      copyVectors(from, to, size);
    } else {
      std::memcpy(to, from, size);
    }
  });
}

/// Both sides are at least 4. Blocks at a ragged edge step back and overlap their neighbours.
void transposeWords(const std::byte* source, ptrdiff_t sourceStep, std::byte* target,
                    ptrdiff_t targetStep, ptrdiff_t rows, ptrdiff_t columns) {
  for (ptrdiff_t nextRow = 0; nextRow < rows; nextRow += 4) {
    const ptrdiff_t row = std::min(nextRow, rows - 4);
    for (ptrdiff_t nextColumn = 0; nextColumn < columns; nextColumn += 4) {
      const ptrdiff_t column = std::min(nextColumn, columns - 4);
      const std::byte* from = source + column * sourceStep + row * 4;
      std::byte* to = target + row * targetStep + column * 4;
      std::array<simd::Ints, 4> block{};
      simd::unroll<4>([&]<ptrdiff_t I> {
        block[I] = simd::load(reinterpret_cast<const int32_t*>(from + I * sourceStep));
      });
      simd::transpose(block[0], block[1], block[2], block[3]);
      simd::unroll<4>([&]<ptrdiff_t I> {
        simd::store(reinterpret_cast<int32_t*>(to + I * targetStep), block[I]);
      });
    }
  }
}

/// Each row holds at least one vector, and the size of an item divides that of a vector.
void fillRows(const std::byte* source, ptrdiff_t sourceStep, std::byte* target,
              ptrdiff_t targetStep, size_t rows, size_t rowBytes, size_t itemSize) {
  for (; rows > 0; --rows, source += sourceStep, target += targetStep) {
    uint64_t word = 0;
    std::memcpy(&word, source, sizeof word);
    word &= ~uint64_t{0} >> (64 - 8 * itemSize);
    for (size_t bits = 8 * itemSize; bits < 64; bits *= 2) word |= word << bits;
    const auto pattern = simd::splat(word);
    const size_t last = rowBytes - kVectorBytes;
    for (size_t at = 0; at < last; at += kVectorBytes) {
      std::memcpy(target + at, &pattern, kVectorBytes);
    }
    std::memcpy(target + last, &pattern, kVectorBytes);
  }
}

template <class Item>
void selectTyped(const bool* conditions, const void* ifTrue, const void* ifFalse, void* target,
                 size_t count) {
  auto* __restrict to = static_cast<Item*>(target);
  for (size_t i = 0; i < count; ++i) {
    // Loading both sides first leaves no branch in the loop.
    const Item first = static_cast<const Item*>(ifTrue)[i];
    const Item second = static_cast<const Item*>(ifFalse)[i];
    to[i] = conditions[i] ? first : second;
  }
}

}  // namespace

void copyGrid(const std::byte* source, GridStrides from, std::byte* target, GridStrides to,
              size_t rows, size_t columns, size_t itemSize) {
  if (const auto item = static_cast<ptrdiff_t>(itemSize); to.column == item) {
    if (from.column == item) {
      itemSize *= std::exchange(columns, 1);
    } else if (from.column == 0 && itemSize <= 8 && std::has_single_bit(itemSize) &&
               columns * itemSize >= kVectorBytes) {
      return fillRows(source, from.row, target, to.row, rows, columns * itemSize, itemSize);
    } else if (item == 4 && from.row == 4 && rows >= 4 && columns >= 4) {
      return transposeWords(source, from.column, target, to.row, static_cast<ptrdiff_t>(rows),
                            static_cast<ptrdiff_t>(columns));
    }
  }
  // The long side goes in the inner loop.
  if (columns < 8 && rows > columns) {
    std::swap(rows, columns);
    std::swap(from.row, from.column);
    std::swap(to.row, to.column);
  }
  withItemCopier(itemSize, [=](const auto& copy) {
    for (ptrdiff_t row = 0; std::cmp_less(row, rows); ++row) {
      const std::byte* read = source + row * from.row;
      std::byte* write = target + row * to.row;
      for (size_t left = columns; left > 0; --left, read += from.column, write += to.column) {
        copy(read, write);
      }
    }
  });
}

void gatherItems(const std::byte* source, const size_t* indices, std::byte* target, size_t count,
                 size_t itemSize) {
  withItemCopier(itemSize, [=](const auto& copy) {
    for (size_t i = 0; i < count; ++i) copy(source + indices[i] * itemSize, target + i * itemSize);
  });
}

void selectItems(const bool* conditions, const void* ifTrue, const void* ifFalse, void* target,
                 size_t count, size_t itemSize) {
  switch (itemSize) {
    case 1: return selectTyped<uint8_t>(conditions, ifTrue, ifFalse, target, count);
    case 2: return selectTyped<uint16_t>(conditions, ifTrue, ifFalse, target, count);
    case 4: return selectTyped<uint32_t>(conditions, ifTrue, ifFalse, target, count);
    case 8: return selectTyped<uint64_t>(conditions, ifTrue, ifFalse, target, count);
    default: return selectTyped<simd::Ints>(conditions, ifTrue, ifFalse, target, count);
  }
}

StridedCopy::StridedCopy(const Shape& shape, const Strides& sourceStrides, size_t elementSize)
    : layout_(arrange(shape, sourceStrides, elementSize)), tiling_(tile(layout_)) {}

StridedCopy::Layout StridedCopy::arrange(const Shape& shape, const Strides& sourceStrides,
                                         size_t elementSize) {
  Layout layout{shape, {sourceStrides, contiguousStrides(shape)}, elementSize, false};
  auto& [source, target] = layout.strides;
  collapseAxes(layout.shape, layout.strides, 1);
  for (Strides& strides : layout.strides) {
    for (ptrdiff_t& stride : strides) stride *= static_cast<ptrdiff_t>(elementSize);
  }
  // A short run that is contiguous on both sides moves as one item.
  if (source.back() == target.back() && layout.shape.back() * elementSize <= kLongItem) {
    layout.itemSize *= std::exchange(layout.shape.back(), 1);
  }
  collapseAxes(layout.shape, layout.strides, 2);

  // Tiles span the axis that is dense in the target and the one that is dense in the source, so
  // both use whole cache lines.
  const size_t rowAxis = source.size() - 2;
  for (size_t axis = 0; axis <= rowAxis && source.back() != 0 && !layout.transposes; ++axis) {
    if (std::cmp_not_equal(source[axis], layout.itemSize)) continue;
    std::swap(layout.shape[axis], layout.shape[rowAxis]);
    for (Strides& strides : layout.strides) std::swap(strides[axis], strides[rowAxis]);
    layout.transposes = true;
  }
  return layout;
}

Tiling StridedCopy::tile(const Layout& layout) {
  constexpr size_t kTileBytes = 16 * 1024;
  const size_t items = kTileBytes / layout.itemSize;
  const size_t rows = std::clamp(layout.shape[layout.shape.size() - 2], size_t{1}, size_t{64});
  return {layout.shape, items, layout.transposes ? std::max(items / rows, size_t{4}) : items};
}

void StridedCopy::run(const std::byte* source, std::byte* target, Range units) const {
  const auto& [from, to] = layout_.strides;
  const size_t rowAxis = from.size() - 2;
  for (size_t unit = units.begin; unit < units.end; ++unit) {
    const Tiling::Tile tile = tiling_.tile(unit);
    copyGrid(source + tiling_.offset(tile, from), {from[rowAxis], from.back()},
             target + tiling_.offset(tile, to), {to[rowAxis], to.back()}, tile.rows, tile.columns,
             layout_.itemSize);
  }
}

}  // namespace lanewise::kernels
