#include "kernels/integer_depthwise.h"

#include <algorithm>
#include <array>

#include "kernels/integer_lanes.h"

// Channels go sixteen at a time. Their weights are one `SumVectors` that holds each channel's sum,
// and then one for each band and column of the kernel.
namespace lanewise::kernels {
namespace {

using simd::Bytes;
using simd::unroll;

/// Output pixels computed together. Enough sums to hide the latency of a dot product.
constexpr size_t kStrip = 2;

size_t vectorsPerBlock(const DepthwiseLanes& layout) { return 1 + layout.bands() * layout.width; }

/// The padded columns that whole strips read.
size_t bandLength(const WindowAxis& width) {
  return checkedSize(uint64_t{roundUp(width.output, kStrip) - 1} * width.stride +
                     uint64_t{width.kernel - 1} * width.dilation + 1);
}

/// Where one byte of each lane comes from: a line of the image, or with no step, a constant.
struct ByteSource {
  const uint8_t* data;
  size_t step;
};
using BandSources = std::array<ByteSource, 4>;

/// Interleaves sixteen channels of a band's lines.
[[gnu::noinline]] void interleaveBand(const BandSources& sources, size_t channel, uint8_t flip,
                                      size_t count, SumVectors* band) {
  std::array<const uint8_t*, 4> from{};
  std::array<size_t, 4> steps{};
  unroll<4>([&]<size_t L> {
    steps[L] = sources[L].step;
    from[L] = sources[L].data + (steps[L] == 0 ? 0 : channel);
  });
  const Bytes flips = simd::splat(flip);
  for (; count > 0; --count, ++band) {
    const SumVectors lanes =
        simd::interleave(simd::load(from[0]) ^ flips, simd::load(from[1]) ^ flips,
                         simd::load(from[2]) ^ flips, simd::load(from[3]) ^ flips);
    unroll<4>([&]<size_t L> {
      (*band)[L] = lanes[L];
      from[L] += steps[L];
    });
  }
}

template <Dot Kind, bool ToBytes>
[[gnu::noinline]] void convolveBands(const IntegerDepthwise& problem, const SumVectors* bands,
                                     size_t outputLine, Range channels) {
  const DepthwiseLanes& layout = problem.layout;
  const WindowAxis width = problem.window.width;
  const size_t nextBand = bandLength(width) - width.kernel * width.dilation;
  const auto* block = reinterpret_cast<const SumVectors*>(problem.weights) +
                      channels.begin / kSumColumns * vectorsPerBlock(layout);
  const SumVectors* blockEnd = block + vectorsPerBlock(layout);
  SumVectors start{};
  unroll<kSumVectors>(
      [&]<size_t V> { start[V] = (*block)[V] * -problem.input.zeroPointFor(layout.dot); });
  SumWriter<ToBytes> writer(problem.target, outputLine * width.output, channels);
  const DotProduct<Kind> dot;

  for (size_t x = 0; x < width.output; x += kStrip) {
    std::array<SumVectors, kStrip> sums{start, start};
    const SumVectors* input = bands + x * width.stride;
    for (const SumVectors* weights = block + 1; weights != blockEnd; input += nextBand) {
      for (size_t left = width.kernel; left > 0; --left, ++weights, input += width.dilation) {
        unroll<kSumVectors>([&]<size_t V> {
          unroll<kStrip>([&]<size_t P> {
            sums[P][V] = dot((*weights)[V], input[P * width.stride][V], sums[P][V]);
          });
        });
      }
    }
    writer.write(sums[0]);
    if (x + 1 < width.output) writer.write(sums[1]);
  }
}

}  // namespace

size_t DepthwiseLanes::bytes() const {
  return checkedMultiply(divideUp(channels, kSumColumns), vectorsPerBlock(*this),
                         sizeof(SumVectors));
}

Dot fastestDepthwiseDot(const ByteMatrix& weights, size_t taps, size_t channels) {
  int32_t low = 0;
  int32_t high = 0;
  for (size_t channel = 0; channel < channels; ++channel) {
#pragma clang loop vectorize(disable)
    for (size_t tap = 0; tap < taps; ++tap) {
      const int32_t weight = weights.at(tap, channel) - weights.zeroPoint(channel);
      low = std::min(low, weight);
      high = std::max(high, weight);
    }
  }
  return fastestDot(low, high);
}

void packDepthwiseLanes(const DepthwiseLanes& layout, const ByteMatrix& weights,
                        std::byte* packed) {
  std::fill_n(packed, layout.bytes(), std::byte{0});
  const size_t group = productsPerLane(layout.dot);
  const size_t bits = 32 / group;
  for (size_t channel = 0; channel < layout.channels; ++channel) {
    uint32_t* lanes = reinterpret_cast<uint32_t*>(packed) + channel % kSumColumns +
                      channel / kSumColumns * vectorsPerBlock(layout) * kSumColumns;
    for (size_t tap = 0; tap < layout.lines * layout.width; ++tap) {
      const size_t line = tap / layout.width;
      const auto weight =
          static_cast<uint32_t>(weights.at(tap, channel) - weights.zeroPoint(channel));
      lanes[0] += weight;
      lanes[(1 + line / group * layout.width + tap % layout.width) * kSumColumns] |=
          (weight & ((1U << bits) - 1)) << (line % group * bits);
    }
  }
}

size_t integerDepthwiseWorkspaceBytes(const DepthwiseLanes& layout, const Window& window) {
  const size_t bandBytes = checkedMultiply(bandLength(window.width), sizeof(SumVectors));
  return checkedMultiply(layout.bands(), bandBytes + sizeof(BandSources));
}

void integerDepthwise(const IntegerDepthwise& problem, size_t outputLine, std::byte* workspace) {
  const DepthwiseLanes& layout = problem.layout;
  const WindowAxis& width = problem.window.width;
  const size_t length = bandLength(width);
  auto* bands = reinterpret_cast<SumVectors*>(workspace);
  auto* sources = reinterpret_cast<BandSources*>(bands + layout.bands() * length);

  // Widening to 16 bits is interleaving with bytes that the flip turns into zeros.
  const uint8_t flip = problem.input.flipFor(layout.dot);
  const std::array constants{simd::splat(static_cast<uint8_t>(problem.input.zeroPoint)),
                             simd::splat(flip)};
  const size_t group = productsPerLane(layout.dot);
  const ByteSource padding{reinterpret_cast<const uint8_t*>(constants.data()), 0};
  const ByteSource upper{padding.data + (group == 2 ? sizeof(Bytes) : 0), 0};
  const BandSources outside{padding, upper, padding, upper};

  const size_t before = std::min(static_cast<size_t>(width.padBefore), length);
  const size_t inside = std::min(width.input, length - before);
  for (size_t band = 0; band < layout.bands(); ++band) {
    sources[band] = outside;
    interleaveBand(outside, 0, flip, before, bands + band * length);
    interleaveBand(outside, 0, flip, length - before - inside,
                   bands + band * length + before + inside);
  }
  problem.window.forEachInputLine(outputLine, [&](size_t inputLine, size_t firstTap) {
    const size_t line = firstTap / width.kernel;
    sources[line / group][line % group * (4 / group)] = {
        problem.input.data + inputLine * width.input * layout.channels, layout.channels};
  });

  visitDot(layout.dot, [&]<Dot Kind> {
    const auto convolve =
        sizeOf(problem.target.dtype) == 1 ? convolveBands<Kind, true> : convolveBands<Kind, false>;
    for (size_t channel = 0; channel < layout.channels; channel += kSumColumns) {
      for (size_t band = 0; band < layout.bands(); ++band) {
        interleaveBand(sources[band], channel, flip, inside, bands + band * length + before);
      }
      convolve(problem, bands, outputLine,
               {channel, std::min(channel + kSumColumns, layout.channels)});
    }
  });
}

}  // namespace lanewise::kernels
