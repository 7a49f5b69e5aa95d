#include "kernels/integer_lanes.h"

#include <algorithm>

namespace lanewise::kernels {

ByteRounder::ByteRounder(const SumTarget& target) {
  const int32_t signBit = target.dtype == DType::Int8 ? 0x80 : 0;
  const int32_t zeroPoint = target.zeroPoint + signBit;
  const int32_t reversal = zeroPoint % 2 == 0 ? 0 : UINT8_MAX;
  const auto byteOf = [&](float bound) {
    const float steps = __builtin_rintf(bound) + static_cast<float>(zeroPoint);
    return simd::splat<uint8_t>(static_cast<int32_t>(std::clamp(steps, 0.F, 255.F)) ^ reversal);
  };
  shift = simd::splat(simd::kRoundingShift +
                      static_cast<float>(reversal ? UINT8_MAX - zeroPoint : zeroPoint));
  low = byteOf(reversal ? target.high : target.low);
  high = byteOf(reversal ? target.low : target.high);
  flip = simd::splat<uint8_t>(signBit ^ reversal);
  sign = reversal ? -1 : 1;
  clamps = low[0] > 0 || high[0] < UINT8_MAX;
}

// NOLINTNEXTLINE(*-member-init): the terms are written before they are read
TileWriter::TileWriter(const SumTarget& target, Range columns, const int32_t* columnSums,
                       int32_t multiple, std::byte* spare)
    : round_(target),
      low_(simd::splat(target.low)),
      high_(simd::splat(target.high)),
      keepsSums_(target.dtype == DType::Int32),
      columns_(columns.size()),
      elementSize_(sizeOf(target.dtype)),
      target_(static_cast<uint8_t*>(target.data) + columns.begin * elementSize_),
      targetStride_(target.stride * elementSize_),
      spare_(columns_ % kIntegerPanelWidth == 0 ? nullptr : reinterpret_cast<uint8_t*>(spare)),
      spareStride_(roundUp(columns_, kIntegerPanelWidth) * elementSize_) {
  const bool toBytes = elementSize_ == 1;
  const float signedFactor = toBytes ? round_.sign * target.factor : target.factor;
  const auto* scales = static_cast<const float*>(target.scales.data);
  const bool hasOneScale = !scales || target.scales.repeats;
  const simd::Floats scale = simd::splat(scales ? *scales : 1);
  const auto* biases = static_cast<const int32_t*>(target.bias);
  ColumnTerms* terms = terms_.data();
  for (size_t first = columns.begin; first < columns.end; first += kIntegerPanelWidth, ++terms) {
    simd::unroll<2>([&]<size_t V> {
      const size_t column = first + V * simd::kLanes<float>;
      const simd::Ints bias = biases ? simd::load(biases + column) : simd::Ints{};
      terms->start[V] =
          simd::load(columnSums + column) * multiple + (toBytes ? bias : simd::Ints{});
      terms->scales[V] = (hasOneScale ? scale : simd::load(scales + column)) * signedFactor;
      terms->offsets[V] = toBytes ? round_.shift : __builtin_bit_cast(simd::Floats, bias);
    });
  }
}

void TileWriter::flush(size_t rows) {
  const size_t bytes = columns_ * elementSize_;
  for (size_t row = 0; spare_ && row < rows; ++row) {
    for (size_t at = 0; at < bytes; at += simd::kVectorBytes) {
      simd::storeFirstBytes(target_ + row * targetStride_ + at,
                            simd::load(spare_ + row * spareStride_ + at), bytes - at);
    }
  }
  target_ += rows * targetStride_;
}

}  // namespace lanewise::kernels
