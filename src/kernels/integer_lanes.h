#pragma once

#include <array>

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

/// Calls `visitor.operator()<Kind>()`. The two single instructions are one and the same in wasm.
void visitDot(Dot dot, const auto& visitor) {
  if constexpr (simd::kHasByteDots) {
    if (dot == Dot::BytePairs) return visitor.template operator()<Dot::BytePairs>();
    if (dot != Dot::Shorts) return visitor.template operator()<Dot::UnsignedBytes>();
  }
  visitor.template operator()<Dot::Shorts>();
}

/// Sums are stored this many columns at a time: a whole vector of bytes.
inline constexpr size_t kSumColumns = simd::kVectorBytes;
inline constexpr size_t kSumVectors = kSumColumns / simd::kLanes<int32_t>;
using SumVectors = std::array<simd::Ints, kSumVectors>;

/// Rounds floats to the bytes of a target.
class ByteRounder {
 public:
  explicit ByteRounder(const SumTarget& target)
      : ByteRounder(target, target.dtype == DType::Int8 ? 0x80 : 0) {}

  /// `valuesAt.operator()<V>()` gives each of the four vectors.
  [[gnu::always_inline]] simd::Bytes operator()(const auto& valuesAt) const {
    SumVectors steps{};
    simd::unroll<kSumVectors>([&]<size_t V> {
      steps[V] = simd::roundSmall(simd::atLeast(low_, valuesAt.template operator()<V>()), offset_);
    });
    return simd::atMost(simd::narrowToBytes(steps[0], steps[1], steps[2], steps[3]), high_) ^ flip_;
  }

 private:
  /// Signed bytes are computed 128 higher, and their top bit flipped back.
  ByteRounder(const SumTarget& target, uint8_t flip)
      : offset_(simd::splat(target.zeroPoint + flip)),
        low_(simd::splat(std::max(target.low, -256.F))),
        high_(simd::splat(static_cast<uint8_t>(std::clamp(
            __builtin_rintf(target.high) + static_cast<float>(offset_[0]), 0.F, 255.F)))),
        flip_(simd::splat(flip)) {}

  simd::Ints offset_;
  simd::Floats low_;
  simd::Bytes high_;
  simd::Bytes flip_;
};

/// Writes `kSumColumns` columns of a target, or those that are left, one row after another.
template <bool ToBytes>
class SumWriter {
 public:
  SumWriter(const SumTarget& target, size_t firstRow, Range columns)
      : rounder_(target),
        low_(simd::splat(target.low)),
        high_(simd::splat(target.high)),
        keepsSums_(target.dtype == DType::Int32),
        count_(columns.size()),
        stride_(target.stride),
        row_(static_cast<Element*>(target.data) + firstRow * stride_ + columns.begin) {
    simd::unroll<kSumVectors>([&]<size_t V> {
      scales_[V] = valuesFrom(target.scales, columns.begin + V * kLanes);
      bias_[V] = valuesFrom(target.bias, columns.begin + V * kLanes);
    });
  }

  [[gnu::always_inline]] void write(const SumVectors& sums) {
    const auto scaled = [&]<size_t V> [[gnu::always_inline]] () {
      return simd::multiplyAdd(simd::toFloats(sums[V]), scales_[V], bias_[V]);
    };
    if constexpr (ToBytes) {
      simd::storeFirstBytes(row_, rounder_(scaled), count_);
    } else {
      simd::unroll<kSumVectors>([&]<size_t V> {
        if (V * kLanes >= count_) return;
        const simd::Floats values = simd::clamp(scaled.template operator()<V>(), low_, high_);
        simd::storeFirst(row_ + V * kLanes,
                         keepsSums_ ? sums[V] : __builtin_bit_cast(simd::Ints, values),
                         count_ - V * kLanes);
      });
    }
    row_ += stride_;
  }

 private:
  using Element = std::conditional_t<ToBytes, uint8_t, int32_t>;
  static constexpr size_t kLanes = simd::kLanes<float>;

  static simd::Floats valuesFrom(RowOperand operand, size_t column) {
    const auto* values = static_cast<const float*>(operand.data);
    if (!values) return {};
    return operand.repeats ? simd::splat(*values) : simd::load(values + column);
  }

  ByteRounder rounder_;
  std::array<simd::Floats, kSumVectors> scales_{};
  std::array<simd::Floats, kSumVectors> bias_{};
  simd::Floats low_;
  simd::Floats high_;
  bool keepsSums_;
  size_t count_;
  size_t stride_;
  Element* row_;
};

}  // namespace lanewise::kernels
