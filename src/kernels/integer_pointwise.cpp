#include "kernels/integer_pointwise.h"

#include "kernels/integer_lanes.h"

namespace lanewise::kernels {
namespace {

/// Gives a function from an index to the four values from there on. It reads a repeated byte from
/// `copies`, so that the loop has no branch.
auto reader(ScaledBytes operand, simd::Bytes& copies) {
  copies = simd::splat(*operand.bytes.data);
  const auto* data =
      operand.repeats ? reinterpret_cast<const uint8_t*>(&copies) : operand.bytes.data;
  const size_t mask = operand.repeats ? 0 : SIZE_MAX;
  const simd::Ints flip = simd::splat<int32_t>(operand.bytes.flipFor(Dot::UnsignedBytes));
  const simd::Ints zeroPoint = simd::splat(operand.bytes.zeroPointFor(Dot::UnsignedBytes));
  return [=, scale = simd::splat(operand.scale)](size_t at, size_t vector) {
    const simd::Ints bytes = simd::loadWidened(data + (at & mask) + vector * simd::kLanes<float>);
    return simd::toFloats((bytes ^ flip) - zeroPoint) * scale;
  };
}

void combineWith(auto combine, ScaledBytes a, ScaledBytes b, const SumTarget& target,
                 size_t count) {
  const ByteRounder round(target);
  std::array<simd::Bytes, 2> copies{};
  const auto left = reader(a, copies[0]);
  const auto right = reader(b, copies[1]);
  auto* to = static_cast<uint8_t*>(target.data);
  for (size_t at = 0; at < count; at += kSumColumns) {
    simd::storeFirstBytes(
        to + at, round([&]<size_t V> { return combine(left(at, V), right(at, V)); }), count - at);
  }
}

}  // namespace

void combineBytes(bool multiplies, ScaledBytes a, ScaledBytes b, const SumTarget& target,
                  size_t count) {
  if (multiplies) return combineWith(std::multiplies(), a, b, target, count);
  combineWith(std::plus(), a, b, target, count);
}

void lookUpBytes(const uint8_t* table, const uint8_t* source, uint8_t* target, size_t count) {
#pragma clang loop vectorize(disable) unroll_count(8)
  for (size_t at = 0; at < count; ++at) target[at] = table[source[at]];
}

}  // namespace lanewise::kernels
