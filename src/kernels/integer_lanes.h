#pragma once

#include <array>
#include <span>

#include "base/size.h"
#include "kernels/integer_product.h"
#include "simd/dot.h"

// The two ends of an integer kernel's inner loop: summing products, and storing the sums.
namespace lanewise::kernels {

template <Dot Kind>
class DotProduct {
 public:
  simd::Ints operator()(simd::Ints weights, simd::Ints activations, simd::Ints sums) const {
    if constexpr (Kind == Dot::Shorts) {
      return simd::addShortProducts(weights, activations, sums);
    } else if constexpr (Kind == Dot::BytePairs) {
      return simd::addShortProducts(simd::bytePairProducts(weights, activations), ones_, sums);
    } else {
      return simd::addByteProducts(weights, activations, sums);
    }
  }

 private:
  simd::Ints ones_ = simd::constant<0x10001>();
};

/// Calls `visitor.operator()<Kind>()`. `SignedBytes` is the same wasm code as `UnsignedBytes`.
void visitDot(Dot dot, const auto& visitor) {
  if constexpr (simd::kHasByteDots) {
    if (dot == Dot::BytePairs) return visitor.template operator()<Dot::BytePairs>();
    if (dot != Dot::Shorts) return visitor.template operator()<Dot::UnsignedBytes>();
  }
  visitor.template operator()<Dot::Shorts>();
}

/// Calls `visitor.operator()<Kind, ToBytes>()`.
void visitKernel(Dot dot, const SumTarget& target, const auto& visitor) {
  visitDot(dot, [&]<Dot Kind> {
    if (sizeOf(target.dtype) == 1) return visitor.template operator()<Kind, true>();
    visitor.template operator()<Kind, false>();
  });
}

/// Rounds floats to the bytes of a target.
///
/// Bytes are computed as unsigned, and the zero point is added with the shift that rounds. An odd
/// one would send ties to the wrong side, so there they are computed from 255 downwards.
struct ByteRounder {
  explicit ByteRounder(const SumTarget& target);

  /// Each argument is `value * sign + shift`.
  [[gnu::always_inline]] simd::Bytes operator()(simd::Floats a, simd::Floats b, simd::Floats c,
                                                simd::Floats d) const {
    simd::Bytes bytes =
        simd::narrowToBytes(simd::unshift(a), simd::unshift(b), simd::unshift(c), simd::unshift(d));
    if (clamps) [[unlikely]] {
      bytes = simd::clamp(bytes, low, high);
    }
    return bytes ^ flip;
  }

  simd::Floats shift;
  simd::Bytes low;
  simd::Bytes high;
  simd::Bytes flip;
  float sign;
  /// Most models have bounds only where the bytes end anyway.
  bool clamps;
};

/// A value for each column of a panel.
template <class T>
using ByColumn = std::array<simd::Vector<T>, 2>;
static_assert(sizeof(ByColumn<float>) == kIntegerPanelWidth * sizeof(float));

/// What one panel's sums start from, and the scales and offsets that they then take.
struct ColumnTerms {
  ByColumn<int32_t> start;
  ByColumn<float> scales;
  ByColumn<float> offsets;
};

/// Sums in registers. Each *part* is one row of one panel.
template <size_t Parts>
struct Tile {
  /// Calls `body.operator()<Part, Vector>(sums)` for each vector.
  [[gnu::always_inline]] void forEach(const auto& body) {
    simd::unroll<2 * Parts>([&]<size_t I> { body.template operator()<I / 2, I % 2>(vectors[I]); });
  }

  std::array<simd::Ints, 2 * Parts> vectors;
};

/// Finishes tiles of sums, and stores them in a few columns of a target.
class TileWriter {
 public:
  static constexpr size_t kMostColumns = 32 * kIntegerPanelWidth;

  /// What each row takes in `spare`, for a target of this width.
  static size_t spareBytes(size_t columns) {
    if (columns % kIntegerPanelWidth == 0) return 0;
    return roundUp(std::min(columns, kMostColumns), kIntegerPanelWidth) * sizeof(float);
  }

  /// The sums start from `multiple` times `columnSums`, which like the target start at column zero.
  /// Tiles store whole panels, so where the last is ragged they go to `spare` until `flush`.
  TileWriter(const SumTarget& target, Range columns, const int32_t* columnSums, int32_t multiple,
             std::byte* spare);

  std::span<const ColumnTerms> panels() const {
    return {terms_.data(), divideUp(columns_, kIntegerPanelWidth)};
  }

  /// Where the next row of the first panel goes, and the bytes from one row to another.
  uint8_t* data() const { return spare_ ? spare_ : target_; }
  size_t stride() const { return spare_ ? spareStride_ : targetStride_; }

  /// Stores the first `count` parts, `step` bytes apart. Their terms are `TermStep` apart.
  template <bool ToBytes, size_t TermStep, size_t Parts>
  [[gnu::always_inline]] void write(const Tile<Parts>& tile, const ColumnTerms* terms, uint8_t* to,
                                    size_t step, size_t count = Parts) const {
    const ColumnTerms first = *terms;
    const auto scaled = [&](size_t index) {
      const ColumnTerms& own = TermStep == 0 ? first : terms[std::min(index / 2, count - 1)];
      const simd::Floats sums = simd::toFloats(tile.vectors[index]);
      // Not fused, so that bytes match those of other runtimes. Every offset is the same shift.
      if constexpr (ToBytes) return sums * own.scales[index % 2] + first.offsets[0];
      return simd::multiplyAdd(sums, own.scales[index % 2], own.offsets[index % 2]);
    };
    if constexpr (ToBytes) {
      simd::unroll<Parts / 2>([&]<size_t I> {
        const simd::Bytes bytes =
            round_(scaled(4 * I), scaled(4 * I + 1), scaled(4 * I + 2), scaled(4 * I + 3));
        simd::unroll<2>([&]<size_t Half> {
          if (2 * I + Half < count) simd::storeHalf<Half>(to + (2 * I + Half) * step, bytes);
        });
      });
    } else {
      const auto storeAll = [&] [[gnu::always_inline]] (const auto& valuesAt) {
        simd::unroll<2 * Parts>([&]<size_t I> {
          if (I / 2 >= count) return;
          simd::store(to + I / 2 * step + I % 2 * simd::kVectorBytes,
                      __builtin_bit_cast(simd::Bytes, valuesAt(I)));
        });
      };
      if (keepsSums_) return storeAll([&](size_t index) { return tile.vectors[index]; });
      storeAll([&](size_t index) { return simd::clamp(scaled(index), low_, high_); });
    }
  }

  /// Moves on past rows that have been written.
  void flush(size_t rows);

 private:
  ByteRounder round_;
  simd::Floats low_;
  simd::Floats high_;
  bool keepsSums_;
  size_t columns_;
  size_t elementSize_;
  uint8_t* target_;
  size_t targetStride_;
  uint8_t* spare_;
  size_t spareStride_;
  std::array<ColumnTerms, kMostColumns / kIntegerPanelWidth> terms_;
};

/// The bytes of a part of a tile in its target.
template <bool ToBytes>
inline constexpr size_t kPartBytes = kIntegerPanelWidth * (ToBytes ? 1 : sizeof(float));

}  // namespace lanewise::kernels
