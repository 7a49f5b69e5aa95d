#include "kernels/block_weights.h"

#include <array>

#include "simd/integer.h"

namespace lanewise::kernels {
namespace {

using simd::Floats;
using simd::Ints;
using simd::unroll;

constexpr size_t kLanes = Panels::kLanes;

/// Goes down four columns at once, one in each lane. For each word of theirs it calls
/// `visit(firstRow, stepsAt, scale)`, where `stepsAt.operator()<I>()` is the word's weight `I` less
/// its zero point.
template <size_t Bits>
[[gnu::always_inline]] inline void forEachWord(const BlockWeights& weights, size_t firstColumn,
                                               const auto& visit) {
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
        const auto stepsAt = [&, packed = words[at]]<size_t I> {
          return simd::toFloats(packed >> (I * Bits) & mask) - zeroPoint;
        };
        visit(row, stepsAt, scale);
      }
    }
  }
}

template <size_t Bits>
[[gnu::noinline]] void decodeColumns(const BlockWeights& weights, size_t firstColumn, float* panel,
                                     size_t width) {
  forEachWord<Bits>(weights, firstColumn, [=](size_t row, const auto& stepsAt, Floats scale) {
    unroll<32 / Bits>([&]<size_t I> {
      simd::store(panel + (row + I) * width, stepsAt.template operator()<I>() * scale);
    });
  });
}

template <size_t Bits>
[[gnu::noinline]] Floats multiplyColumns(const float* values, const BlockWeights& weights,
                                         size_t firstColumn) {
  Floats total{};
  forEachWord<Bits>(weights, firstColumn, [&](size_t row, const auto& stepsAt, Floats scale) {
    Floats sum{};
    unroll<32 / Bits>([&]<size_t I> {
      sum = simd::multiplyAdd(simd::splat(values[row + I]), stepsAt.template operator()<I>(), sum);
    });
    total = simd::multiplyAdd(sum, scale, total);
  });
  return total;
}

void visitBits(size_t bits, const auto& visitor) {
  if (bits == 2) return visitor.template operator()<2>();
  if (bits == 4) return visitor.template operator()<4>();
  visitor.template operator()<8>();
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

void multiplyRow(const float* row, const BlockWeights& weights, Range columns, float* result) {
  visitBits(weights.bits, [&]<size_t Bits> {
    for (size_t at = columns.begin; at < columns.end; at += kLanes) {
      simd::storeFirst(result + at, multiplyColumns<Bits>(row, weights, at), columns.end - at);
    }
  });
}

}  // namespace lanewise::kernels
