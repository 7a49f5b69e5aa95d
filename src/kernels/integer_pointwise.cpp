#include "kernels/integer_pointwise.h"

#include "kernels/integer_lanes.h"

namespace lanewise::kernels {
namespace {

/// Gives a function from an index to the sixteen values from there on, less their zero point. It
/// reads a repeated byte from `copies`, so that the loop has no branch.
auto reader(ScaledBytes operand, simd::Bytes& copies) {
  copies = simd::splat(*operand.bytes.data);
  const auto* data =
      operand.repeats ? reinterpret_cast<const uint8_t*>(&copies) : operand.bytes.data;
  const size_t mask = operand.repeats ? 0 : SIZE_MAX;
  const simd::Bytes flip = simd::splat(operand.bytes.flipFor(Dot::UnsignedBytes));
  const simd::Floats zero = simd::splat(
      simd::kRoundingShift + static_cast<float>(operand.bytes.zeroPointFor(Dot::UnsignedBytes)));
  return [=](size_t at) {
    std::array values = simd::shiftedFloats(simd::load(data + (at & mask)) ^ flip);
    simd::unroll<4>([&]<size_t V> { values[V] -= zero; });
    return values;
  };
}

template <bool Multiplies>
void combine(ScaledBytes a, ScaledBytes b, const SumTarget& target, size_t rows) {
  const ByteRounder round(target);
  const simd::Floats leftScale = simd::splat(a.scale * (Multiplies ? b.scale : 1) * round.sign);
  const simd::Floats rightScale = simd::splat(b.scale * round.sign);
  std::array<simd::Bytes, 2> copies{};
  const size_t count = target.stride;
  for (auto* to = static_cast<uint8_t*>(target.data); rows > 0; --rows, to += count) {
    const auto readLeft = reader(a, copies[0]);
    const auto readRight = reader(b, copies[1]);
    for (size_t at = 0; at < count; at += simd::kVectorBytes) {
      const std::array left = readLeft(at);
      const std::array right = readRight(at);
      const auto shifted = [&](size_t v) {
        if (Multiplies) return simd::multiplyAdd(left[v] * right[v], leftScale, round.shift);
        return simd::multiplyAdd(right[v], rightScale, left[v] * leftScale) + round.shift;
      };
      simd::storeFirstBytes(to + at, round(shifted(0), shifted(1), shifted(2), shifted(3)),
                            count - at);
    }
    a.bytes.data += a.rowStride;
    b.bytes.data += b.rowStride;
  }
}

}  // namespace

void combineBytes(bool multiplies, ScaledBytes a, ScaledBytes b, const SumTarget& target,
                  size_t rows) {
  (multiplies ? combine<true> : combine<false>)(a, b, target, rows);
}

void lookUpBytes(const uint8_t* table, const uint8_t* source, uint8_t* target, size_t count) {
#pragma clang loop vectorize(disable) unroll_count(8)
  for (size_t at = 0; at < count; ++at) target[at] = table[source[at]];
}

}  // namespace lanewise::kernels
