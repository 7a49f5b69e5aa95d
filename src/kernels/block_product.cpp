#include "kernels/block_product.h"

#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <span>

#include "simd/dot.h"

// A *step* is one vector of a column's weights, and each lane of it a word of adjacent ones. Where
// a block ends within a step, the row has zeros for the lanes that are left.
namespace lanewise::kernels {
namespace {

using simd::Floats;
using simd::Ints;
using simd::unroll;

constexpr size_t kLanes = simd::kLanes<float>;

/// Where a step's weights are in their column, and their scale in its list. Both are in bytes.
struct Place {
  size_t weights;
  size_t block;
};

/// A row's share of a step.
template <size_t Bits>
struct ExactStep {
  static constexpr size_t kBits = Bits;
  static constexpr size_t kPerWord = 32 / Bits;
  /// Weights are masked where they lie, a few at a time, which saves shifts. The values make up
  /// for it.
  static constexpr size_t offsetOf(size_t index) {
    return index * Bits % std::max<size_t>(2 * Bits, 8);
  }

  ExactStep(const std::array<Floats, kPerWord>& given, Place place) : place(place) {
    unroll<kPerWord>([&]<size_t I> {
      values[I] = given[I] * (1.F / (1U << offsetOf(I)));
      minusSum -= given[I];
    });
  }

  [[gnu::always_inline]] Floats addProduct(Ints words, Floats zeroPoint, Floats scale,
                                           Floats total) const {
    // V8 holds all the terms of a chain in registers at once, so there are several short ones.
    unroll<kPerWord / 4>([&]<size_t Chain> {
      Floats sum = zeroPoint * minusSum;
      unroll<4>([&]<size_t Term> {
        constexpr size_t kIndex = 4 * Chain + Term;
        constexpr size_t kOffset = offsetOf(kIndex);
        const Floats weights = simd::toFloats(words >> (kIndex * Bits - kOffset) &
                                              simd::constant<((1 << Bits) - 1) << kOffset>());
        sum = Chain > 0 && Term == 0 ? weights * values[kIndex]
                                     : simd::multiplyAdd(weights, values[kIndex], sum);
      });
      total = simd::multiplyAdd(sum, scale, total);
    });
    return total;
  }

  std::array<Floats, kPerWord> values{};
  Floats minusSum{};
  Place place;
};

/// Weights of four bits are within what the relaxed dot product is exact for on every host.
struct RoundedStep {
  static constexpr size_t kBits = 4;

  RoundedStep(const std::array<Floats, 8>& given, Place place) : place(place) {
    unroll<8>([&]<size_t I> { unit = simd::atLeast(unit, __builtin_elementwise_abs(given[I])); });
    unit = simd::foldLanes(simd::atLeast<Floats>, unit) / INT8_MAX;
    const Floats factor = unit >= std::numeric_limits<float>::min() ? 1 / unit : Floats{};
    unroll<8>([&]<size_t I> {
      const Floats shifted = given[I] * factor + simd::kRoundingShift;
      minusSum -= shifted - simd::kRoundingShift;
      bytes[I % 2] |= (__builtin_bit_cast(Ints, shifted) & 0xff) << (I / 2 * 8);
    });
    minusSum = simd::foldLanes(std::plus(), minusSum) / kLanes;
  }

  [[gnu::always_inline]] Floats addProduct(Ints words, Floats zeroPoint, Floats scale,
                                           Floats total) const {
    const Ints mask = simd::constant<0x0f0f0f0f>();
    const Ints sums = simd::addByteProducts(bytes[1], words >> 4 & mask,
                                            simd::addByteProducts(bytes[0], words & mask, Ints{}));
    return addScaled(sums, zeroPoint, scale, total);
  }

  Floats addScaled(Ints sums, Floats zeroPoint, Floats scale, Floats total) const {
    return simd::multiplyAdd(simd::multiplyAdd(zeroPoint, minusSum, simd::toFloats(sums)),
                             scale * unit, total);
  }

  /// For the low halves of the weights' bytes, and for the high halves.
  std::array<Ints, 2> bytes{};
  /// These two are the same in every lane, which has a quarter of the sum.
  Floats unit{};
  Floats minusSum{};
  Place place;
};

/// Calls `visitor.operator()<Step>()`.
void visitStep(const BlockProduct& product, const auto& visitor) {
  if constexpr (simd::kHasByteDots) {
    if (product.rounds) return visitor.template operator()<RoundedStep>();
  }
  visitBits(product.weights.bits,
            [&]<size_t Bits> { visitor.template operator()<ExactStep<Bits>>(); });
}

size_t blockBytes(const BlockWeights& weights) { return weights.blockSize / 8 * weights.bits; }

size_t stepsOf(const BlockWeights& weights) {
  return weights.blocks() * divideUp(blockBytes(weights), simd::kVectorBytes);
}

template <class Step>
bool arrangeRow(const BlockWeights& weights, const float* values, Step* step, size_t stride) {
  constexpr size_t kPerWord = 32 / Step::kBits;
  const size_t words = weights.blockSize / kPerWord;
  Floats total{};
  for (size_t block = 0; block < weights.blocks(); ++block) {
    for (size_t word = 0; word < words; word += kLanes, step += stride) {
      const size_t first = block * words + word;
      std::array<Floats, kPerWord> given{};
      unroll<kPerWord>([&]<size_t I> {
        const size_t at = (first + I % kLanes) * kPerWord + I / kLanes * kLanes;
        if (word + I % kLanes >= words || at >= weights.depth) return;
        given[I] = simd::keepFirst(simd::load(values + at), weights.depth - at, 0);
      });
      unroll<kPerWord / kLanes>([&]<size_t I> {
        simd::transpose(given[4 * I], given[4 * I + 1], given[4 * I + 2], given[4 * I + 3]);
      });
      *step = Step(given, {first * sizeof(int32_t), block * sizeof(float)});
      unroll<kPerWord>([&]<size_t I> { total += given[I]; });
    }
  }
  return std::isfinite(simd::foldLanes(std::plus(), total)[0]);
}

float valueAt(const float* list, size_t bytes) {
  return *reinterpret_cast<const float*>(reinterpret_cast<const std::byte*>(list) + bytes);
}

Ints wordsAt(const uint8_t* column, Place place) {
  return __builtin_bit_cast(Ints, simd::load(column + place.weights));
}

/// Goes down one column at a time.
template <class Step>
[[gnu::noinline]] void multiplyRow(const BlockWeights& weights, const Step* row, size_t stride,
                                   Range columns, float* result) {
  const Step* end = row + stepsOf(weights) * stride;
  const size_t blocks = weights.blocks();
  const size_t columnBytes = blocks * blockBytes(weights);
  for (size_t column = columns.begin; column < columns.end; ++column) {
    const uint8_t* data = weights.data + column * columnBytes;
    const float* scales = weights.scales + column * blocks;
    const float* zeroPoints = weights.zeroPoints ? weights.zeroPoints + column * blocks : nullptr;
    Floats total{};
    Floats zeroPoint = simd::constant<static_cast<float>(1U << (Step::kBits - 1))>();
#pragma clang loop unroll(disable)
    for (const Step* step = row; step != end; step += stride) {
      if (zeroPoints) zeroPoint = simd::splat(valueAt(zeroPoints, step->place.block));
      total = step->addProduct(wordsAt(data, step->place), zeroPoint,
                               simd::splat(valueAt(scales, step->place.block)), total);
    }
    result[column] = simd::foldLanes(std::plus(), total)[0];
  }
}

/// Adds one step of four columns, a column in each lane, to the totals of some rounded rows. That
/// needs a quarter of the scaling, and the rows share the work of unpacking.
[[gnu::noinline]] void addToRows(const BlockWeights& weights, size_t firstColumn, size_t blocks,
                                 const RoundedStep* step, std::span<Floats> totals) {
  std::array<Ints, kLanes> words{};
  Floats scale{};
  Floats zeroPoint = simd::constant<8.F>();
  unroll<kLanes>([&]<size_t L> {
    const size_t first = std::min(firstColumn + L, weights.columns - 1) * blocks;
    words[L] = wordsAt(weights.data + first * blockBytes(weights), step->place);
    scale[L] = valueAt(weights.scales + first, step->place.block);
    if (weights.zeroPoints) zeroPoint[L] = valueAt(weights.zeroPoints + first, step->place.block);
  });
  zeroPoint *= kLanes;
  simd::transpose(words[0], words[1], words[2], words[3]);
  std::array<Ints, 2 * kLanes> halves{};
  unroll<2 * kLanes>([&]<size_t I> {
    halves[I] = words[I % kLanes] >> (I / kLanes * 4) & simd::constant<0x0f0f0f0f>();
  });
#pragma clang loop unroll(disable)
  for (Floats& total : totals) {
    const auto* lanes = reinterpret_cast<const int32_t*>(step->bytes.data());
    std::array<Ints, 2> sums{};
    unroll<2 * kLanes>([&]<size_t I> {
      if constexpr (simd::kHasByteDots) {
        sums[I % 2] = simd::addByteProducts(simd::splat(lanes[I]), halves[I], sums[I % 2]);
      }
    });
    total = step->addScaled(sums[0] + sums[1], zeroPoint, scale, total);
    ++step;
  }
}

}  // namespace

bool canRoundRows(size_t bits) { return simd::kHasByteDots && bits == RoundedStep::kBits; }

size_t BlockProduct::arrangedBytes() const {
  size_t stepBytes = 0;
  visitStep(*this, [&]<class Step> { stepBytes = sizeof(Step); });
  return checkedMultiply(stepsOf(weights), rowCount, stepBytes);
}

bool BlockProduct::arrange(size_t row, const float* values) const {
  bool isFinite = false;
  visitStep(*this, [&]<class Step> {
    isFinite = arrangeRow(weights, values, reinterpret_cast<Step*>(arranged) + row, rowCount);
  });
  return isFinite;
}

void BlockProduct::multiply(Range rows, Range columns, float* result) const {
  if (!rounds || rows.size() < kLanes) {
    return visitStep(*this, [&]<class Step> {
      for (size_t row = rows.begin; row < rows.end; ++row) {
        multiplyRow(weights, reinterpret_cast<const Step*>(arranged) + row, rowCount, columns,
                    result + row * weights.columns);
      }
    });
  }
  const auto* first = reinterpret_cast<const RoundedStep*>(arranged) + rows.begin;
  const size_t steps = stepsOf(weights);
  const size_t blocks = weights.blocks();
  for (size_t column = columns.begin; column < columns.end; column += kLanes) {
    std::array<Floats, kMostRows> totals{};
    for (size_t step = 0; step < steps; ++step) {
      addToRows(weights, column, blocks, first + step * rowCount, {totals.data(), rows.size()});
    }
    for (size_t row = rows.begin; row < rows.end; ++row) {
      simd::storeFirst(result + row * weights.columns + column, totals[row - rows.begin],
                       columns.end - column);
    }
  }
}

}  // namespace lanewise::kernels
