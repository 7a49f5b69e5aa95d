#include "kernels/integer_depthwise.h"

#include <algorithm>
#include <array>

#include "kernels/integer_lanes.h"

// The lines under the kernel are interleaved into *bands*, with a lane for each pixel and channel.
// Each column of the kernel in each band is then one *step*: a dot product for every lane.
namespace lanewise::kernels {
namespace {

using simd::Bytes;
using simd::Ints;
using simd::kVectorBytes;
using simd::unroll;

/// Output pixels computed together. Enough sums to hide the latency of a dot product.
constexpr size_t kStrip = 4;

size_t stepsOf(const DepthwiseLanes& layout) {
  return layout.parts * layout.bands() * layout.width;
}

size_t lanesPerCopy(const DepthwiseLanes& layout) {
  return checkedMultiply(roundUp(layout.channels, kIntegerPanelWidth), 2 + stepsOf(layout));
}

/// One copy of the packed weights.
template <class Int>
struct Packed {
  Packed(const DepthwiseLanes& layout, Int* data, size_t copy)
      : sums(data + copy * lanesPerCopy(layout)),
        counts(sums + roundUp(layout.channels, kIntegerPanelWidth)),
        steps(counts + roundUp(layout.channels, kIntegerPanelWidth)) {}

  /// Of each channel's weights.
  Int* sums;
  /// At a panel's first channel, how many steps it takes. Few panels have second parts.
  Int* counts;
  /// Panel by panel.
  Int* steps;
};

/// A band goes by blocks of sixteen channels, each with a `BandPixel` for every padded column that
/// whole strips read. Columns are sorted by their remainder after the stride, so that those which
/// one step reads for a strip are adjacent.
using BandPixel = std::array<Ints, 4>;

struct BandShape {
  BandShape(const DepthwiseLanes& layout, const WindowAxis& width)
      : phases(std::min(width.stride, (width.kernel - 1) * width.dilation + 1)),
        perPhase(roundUp(width.output, kStrip) +
                 (width.kernel - 1) * width.dilation / width.stride),
        perBlock(checkedMultiply(phases, perPhase, layout.bands())) {
    constexpr size_t kCachedPixels = 16 * 1024 / sizeof(BandPixel);
    const size_t fit =
        std::clamp(kCachedPixels / perBlock, size_t{1}, TileWriter::kMostColumns / kVectorBytes);
    const size_t all = divideUp(layout.channels, kVectorBytes);
    blocks = divideUp(all, divideUp(all, fit));
  }

  size_t phases;
  size_t perPhase;
  /// Of all the bands.
  size_t perBlock;
  /// As many as stay in the first-level cache.
  size_t blocks;
};

/// Where one byte of each lane comes from: a line of the image, or with no step, a constant.
struct ByteSource {
  const uint8_t* data;
  size_t step;
};
using BandSources = std::array<ByteSource, 4>;

/// Fills `pixels` adjacent pixels of some blocks of a band.
[[gnu::noinline]] void interleaveBand(const BandSources& sources, uint8_t flip, BandPixel* band,
                                      size_t pixels, size_t blocks, size_t perBlock) {
  const Bytes flips = simd::splat(flip);
  for (size_t block = 0; block < blocks; ++block, band += perBlock) {
    std::array<const uint8_t*, 4> from{};
    std::array<size_t, 4> steps{};
    unroll<4>([&]<size_t L> {
      steps[L] = sources[L].step;
      from[L] = sources[L].data + (steps[L] == 0 ? 0 : block * kVectorBytes);
    });
    for (BandPixel& pixel : std::span(band, pixels)) {
      const BandPixel lanes =
          simd::interleave(simd::load(from[0]) ^ flips, simd::load(from[1]) ^ flips,
                           simd::load(from[2]) ^ flips, simd::load(from[3]) ^ flips);
      unroll<4>([&]<size_t L> {
        pixel[L] = lanes[L];
        from[L] += steps[L];
      });
    }
  }
}

/// The bands and the weights of a writer's channels.
struct LineWork {
  const BandPixel* bands;
  size_t perBlock;
  /// For each step, the bytes into a block where the first output pixel reads.
  const size_t* offsets;
  size_t width;
  const int32_t* counts;
  const ByColumn<int32_t>* steps;
  size_t stepsPerPanel;
};

template <Dot Kind, bool ToBytes>
[[gnu::noinline]] void convolveLine(const LineWork& work, const TileWriter& writer) {
  const DotProduct<Kind> dot;
  const std::span panels = writer.panels();
  const size_t stride = writer.stride();
  const size_t* offsets = work.offsets;
  for (size_t panel = 0; panel < panels.size(); ++panel) {
    const ColumnTerms& terms = panels[panel];
    const ByColumn<int32_t>* steps = work.steps + panel * work.stepsPerPanel;
    const size_t* end = offsets + std::max(work.counts[panel * kIntegerPanelWidth], 1);
    const auto* strip =
        reinterpret_cast<const std::byte*>(&work.bands[panel / 2 * work.perBlock][panel % 2 * 2]);
    uint8_t* to = writer.data() + panel * kPartBytes<ToBytes>;
    for (size_t left = work.width;; left -= kStrip) {
      Tile<kStrip> tile{};
      tile.forEach([&]<size_t, size_t V>(Ints& sums) { sums = terms.start[V]; });
      const ByColumn<int32_t>* weights = steps;
      const size_t* offset = offsets;
#pragma clang loop unroll(disable)
      do {
        const auto* input = reinterpret_cast<const BandPixel*>(strip + *offset);
        tile.forEach(
            [&]<size_t X, size_t V>(Ints& sums) { sums = dot((*weights)[V], input[X][V], sums); });
        ++weights;
      } while (++offset != end);
      writer.write<ToBytes, 0>(tile, &terms, to, stride, left);
      if (left <= kStrip) break;
      strip += kStrip * sizeof(BandPixel);
      to += kStrip * stride;
    }
  }
}

void packCopy(const DepthwiseLanes& layout, const ByteMatrix& weights, int32_t* packed,
              size_t copy) {
  const Packed to(layout, packed, copy);
  const size_t group = productsPerLane(layout.dot);
  const size_t bits = 32 / group;
  const int32_t limit = 1 << (bits - 1);
  const size_t stepsPerPart = layout.bands() * layout.width;
  for (size_t channel = 0; channel < layout.channels; ++channel) {
    const size_t first = channel - channel % kIntegerPanelWidth;
    int32_t* lanes = to.steps + first * stepsOf(layout) + (channel - first);
    for (size_t tap = 0; tap < layout.lines * layout.width; ++tap) {
      const size_t line = tap / layout.width + copy;
      int32_t rest = weights.at(tap, channel) - weights.zeroPoint(channel);
      to.sums[channel] += rest;
      for (size_t step = line / group * layout.width + tap % layout.width; rest != 0;
           step += stepsPerPart) {
        const int32_t part = std::clamp(rest, -limit, limit - 1);
        rest -= part;
        lanes[step * kIntegerPanelWidth] |= (part & (2 * limit - 1)) << (line % group * bits);
        to.counts[first] = std::max(to.counts[first], static_cast<int32_t>(step + 1));
      }
    }
  }
}

/// The bands in a workspace, for a few blocks of channels at a time.
class Bands {
 public:
  Bands(const IntegerDepthwise& problem, std::byte* workspace)
      : shape(problem.layout, problem.window.width),
        pixels(reinterpret_cast<BandPixel*>(workspace)),
        offsets(reinterpret_cast<size_t*>(pixels + shape.blocks * shape.perBlock)),
        problem_(problem),
        count_(problem.layout.bands()),
        sources_(reinterpret_cast<BandSources*>(offsets + stepsOf(problem.layout))),
        constants_{simd::splat(static_cast<uint8_t>(problem.input.zeroPoint)),
                   simd::splat(flip())} {
    const WindowAxis& width = problem.window.width;
    for (size_t step = 0; step < stepsOf(problem.layout); ++step) {
      const size_t column = step % width.kernel * width.dilation;
      offsets[step] =
          sizeof(BandPixel) *
          (startOf(step / width.kernel % count_, column % width.stride) + column / width.stride);
    }
    interleaveBand(outside(), flip(), pixels, shape.blocks * shape.perBlock, 1, 0);
  }

  std::byte* end() const { return reinterpret_cast<std::byte*>(sources_ + count_); }

  /// With the input under one output line, or under two.
  void fill(Range outputLines, Range channels) const {
    const WindowAxis& width = problem_.window.width;
    const size_t pixelBytes = problem_.layout.channels;
    const size_t slotsPerLine = 4 / productsPerLane(problem_.layout.dot);
    std::fill_n(sources_, count_, outside());
    for (size_t line = outputLines.begin; line < outputLines.end; ++line) {
      problem_.window.forEachInputLine(line, [&](size_t inputLine, size_t firstTap) {
        const size_t slot = (firstTap / width.kernel + line - outputLines.begin) * slotsPerLine;
        sources_[slot / 4][slot % 4] = {
            problem_.input.data + inputLine * width.input * pixelBytes + channels.begin,
            std::min(width.stride, width.input) * pixelBytes};
      });
    }
    // The columns of a phase are like the taps of a kernel that is dilated by the stride.
    const WindowAxis columns{.input = width.input,
                             .kernel = shape.perPhase,
                             .dilation = width.stride,
                             .padBefore = width.padBefore};
    for (size_t phase = 0; phase < shape.phases; ++phase) {
      const Range inside = columns.taps(phase);
      for (size_t band = 0; band < count_ && inside.size() > 0; ++band) {
        BandSources sources = sources_[band];
        for (ByteSource& source : sources) {
          if (source.step > 0) source.data += columns.position(phase, inside.begin) * pixelBytes;
        }
        interleaveBand(sources, flip(), pixels + startOf(band, phase) + inside.begin, inside.size(),
                       divideUp(channels.size(), kVectorBytes), shape.perBlock);
      }
    }
  }

  const BandShape shape;
  BandPixel* const pixels;
  /// See `LineWork`.
  size_t* const offsets;

 private:
  uint8_t flip() const { return problem_.input.flipFor(problem_.layout.dot); }
  size_t startOf(size_t band, size_t phase) const {
    return (band * shape.phases + phase) * shape.perPhase;
  }

  /// The padding. Widening to 16 bits is interleaving with bytes that the flip turns into zeros.
  BandSources outside() const {
    const ByteSource padding{reinterpret_cast<const uint8_t*>(constants_.data()), 0};
    const ByteSource upper{padding.data + (problem_.layout.dot == Dot::Shorts ? sizeof(Bytes) : 0),
                           0};
    return {padding, upper, padding, upper};
  }

  const IntegerDepthwise& problem_;
  size_t count_;
  BandSources* sources_;
  std::array<Bytes, 2> constants_;
};

}  // namespace

size_t DepthwiseLanes::bytes() const {
  return checkedMultiply(lanesPerCopy(*this), copies(), sizeof(int32_t));
}

void DepthwiseLanes::specialize(const ByteMatrix& weights) {
  int32_t low = 0;
  int32_t high = 0;
  for (size_t channel = 0; channel < channels; ++channel) {
#pragma clang loop vectorize(disable)
    for (size_t tap = 0; tap < lines * width; ++tap) {
      const int32_t weight = weights.at(tap, channel) - weights.zeroPoint(channel);
      low = std::min(low, weight);
      high = std::max(high, weight);
    }
  }
  const bool splits = (low < INT8_MIN || high > INT8_MAX) && high <= 2 * INT8_MAX;
  dot = splits ? fastestDot(INT8_MIN, INT8_MAX) : fastestDot(low, high);
  parts = splits && dot != Dot::Shorts ? 2 : 1;
}

void packDepthwiseLanes(const DepthwiseLanes& layout, const ByteMatrix& weights,
                        std::byte* packed) {
  std::fill_n(packed, layout.bytes(), std::byte{0});
  for (size_t copy = 0; copy < layout.copies(); ++copy) {
    packCopy(layout, weights, reinterpret_cast<int32_t*>(packed), copy);
  }
}

size_t integerDepthwiseWorkspaceBytes(const DepthwiseLanes& layout, const Window& window) {
  const BandShape shape(layout, window.width);
  return checkedSize(uint64_t{shape.blocks} * shape.perBlock * sizeof(BandPixel) +
                     uint64_t{layout.bands()} * sizeof(BandSources) +
                     uint64_t{stepsOf(layout)} * sizeof(size_t) +
                     uint64_t{window.width.output} * TileWriter::spareBytes(layout.channels));
}

void integerDepthwise(const IntegerDepthwise& problem, Range outputLines, std::byte* workspace) {
  const DepthwiseLanes& layout = problem.layout;
  const auto& [batch, depth, height, width] = problem.window;
  const bool pairsLines =
      layout.copies() == 2 && depth.kernel == 1 && height.stride == 1 && height.dilation == 1;
  const Bands bands(problem, workspace);
  const auto* weights = reinterpret_cast<const int32_t*>(problem.weights);
  const std::array copies{Packed(layout, weights, 0), Packed(layout, weights, pairsLines ? 1 : 0)};
  const size_t steps = stepsOf(layout);
  const size_t chunk = bands.shape.blocks * kVectorBytes;

  for (size_t first = 0; first < layout.channels; first += chunk) {
    const Range channels{first, std::min(first + chunk, layout.channels)};
    TileWriter writer(problem.target, channels, copies[0].sums,
                      -problem.input.zeroPointFor(layout.dot), bands.end());
    for (size_t line = outputLines.begin; line < outputLines.end;) {
      const bool isPair =
          pairsLines && line + 1 < outputLines.end && (line + 1) % height.output != 0;
      const std::span used(copies.data(), isPair ? 2 : 1);
      bands.fill({line, line + used.size()}, channels);
      line += used.size();
      for (const Packed<const int32_t>& copy : used) {
        const LineWork work{
            .bands = bands.pixels,
            .perBlock = bands.shape.perBlock,
            .offsets = bands.offsets,
            .width = width.output,
            .counts = copy.counts + first,
            .steps = reinterpret_cast<const ByColumn<int32_t>*>(copy.steps + first * steps),
            .stepsPerPanel = steps};
        visitKernel(layout.dot, problem.target,
                    [&]<Dot Kind, bool ToBytes> { convolveLine<Kind, ToBytes>(work, writer); });
        writer.flush(width.output);
      }
    }
  }
}

}  // namespace lanewise::kernels
