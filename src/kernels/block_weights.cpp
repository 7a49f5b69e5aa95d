#include "kernels/block_weights.h"

#include <array>

#include "simd/integer.h"

namespace lanewise::kernels {
namespace {

using simd::Floats;
using simd::Ints;
using simd::unroll;

constexpr size_t kLanes = Panels::kLanes;

/// Goes down four columns at once, one in each lane.
template <size_t Bits>
[[gnu::noinline]] void decodeColumns(const BlockWeights& weights, size_t firstColumn, float* panel,
                                     size_t width) {
  constexpr size_t kPerWord = 32 / Bits;
  const size_t blocks = weights.blocks();
  const size_t blockWords = weights.blockSize / kPerWord;
  std::array<size_t, kLanes> firstBlocks{};
  unroll<kLanes>(
      [&]<size_t L> { firstBlocks[L] = std::min(firstColumn + L, weights.columns - 1) * blocks; });
  const auto ofBlock = [&](const float* list, size_t block) {
    Floats values{};
    unroll<kLanes>([&]<size_t L> { values[L] = list[firstBlocks[L] + block]; });
    return values;
  };
  const auto* data = reinterpret_cast<const int32_t*>(weights.data);
  const Ints mask = simd::constant<(1 << Bits) - 1>();
  Floats zeroPoint = simd::splat(static_cast<float>(1U << (Bits - 1)));
  const size_t depth = weights.depth;

  for (size_t block = 0, row = 0; block < blocks; ++block) {
    const Floats scale = ofBlock(weights.scales, block);
    if (weights.zeroPoints) zeroPoint = ofBlock(weights.zeroPoints, block);
    for (size_t word = 0; word < blockWords && row < depth; word += kLanes) {
      std::array<Ints, kLanes> words{};
      unroll<kLanes>([&]<size_t L> {
        words[L] = simd::load(data + (firstBlocks[L] + block) * blockWords + word);
      });
      simd::transpose(words[0], words[1], words[2], words[3]);
      for (size_t at = 0; at < kLanes && word + at < blockWords && row < depth;
           ++at, row += kPerWord) {
        const Ints packed = words[at];
        unroll<kPerWord>([&]<size_t I> {
          simd::store(panel + (row + I) * width,
                      (simd::toFloats(packed >> (I * Bits) & mask) - zeroPoint) * scale);
        });
      }
    }
  }
}

}  // namespace

void decodePanel(const BlockWeights& weights, Range columns, float* panel) {
  const size_t width = roundUp(columns.size(), kLanes);
  visitBits(weights.bits, [&]<size_t Bits> {
    for (size_t at = 0; at < width; at += kLanes) {
      decodeColumns<Bits>(weights, columns.begin + at, panel + at, width);
    }
  });
}

}  // namespace lanewise::kernels
