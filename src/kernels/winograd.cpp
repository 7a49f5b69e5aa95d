#include "kernels/winograd.h"

#include <array>
#include <numbers>

#include "kernels/gemm.h"
#include "simd/vector.h"

namespace lanewise::kernels {
namespace {

using simd::constant;
using simd::Floats;
using simd::multiplyAdd;
using simd::unroll;

constexpr size_t kLanes = Panels::kLanes;
constexpr size_t kTile = Winograd::kTile;
constexpr size_t kSide = Winograd::kSide;
constexpr size_t kTaps = 9;
/// An extra cache line keeps matrices from competing for the same cache sets.
constexpr size_t kStagger = 16;

template <size_t Size>
using Line = std::array<Floats, Size>;

// The transforms along one axis. They evaluate polynomials at 0, a, -a, b, -b and infinity, and
// interpolate back. These two points round less than the usual 1 and 2 do.
constexpr float kB = std::numbers::sqrt2_v<float>;
constexpr float kA = kB / 2;

[[gnu::always_inline]] inline Line<kSide> inputLine(const Line<kSide>& d) {
  const Floats evenA = multiplyAdd(d[2], constant<-2.0F>(), d[4]);
  const Floats oddA = multiplyAdd(d[1], constant<-2.0F>(), d[3]) * constant<kA>();
  const Floats evenB = multiplyAdd(d[2], constant<-0.5F>(), d[4]);
  const Floats oddB = multiplyAdd(d[1], constant<-0.5F>(), d[3]) * constant<kB>();
  return {multiplyAdd(d[2], constant<-2.5F>(), d[0] + d[4]),
          evenA + oddA,
          evenA - oddA,
          evenB + oddB,
          evenB - oddB,
          multiplyAdd(d[3], constant<-2.5F>(), d[1] + d[5])};
}

[[gnu::always_inline]] inline Line<kSide> weightLine(const Line<3>& g) {
  const Floats evenA = (g[0] + g[0] + g[2]) * constant<-1.0F / 3>();
  const Floats oddA = g[1] * constant<kA * -2 / 3>();
  const Floats evenB = (g[2] + g[2] + g[0]) * constant<1.0F / 6>();
  const Floats oddB = g[1] * constant<kB / 6>();
  return {g[0], evenA + oddA, evenA - oddA, evenB + oddB, evenB - oddB, g[2]};
}

[[gnu::always_inline]] inline Line<kTile> outputLine(const Line<kSide>& m) {
  const Floats evenA = m[1] + m[2];
  const Floats oddA = (m[1] - m[2]) * constant<kA>();
  const Floats evenB = m[3] + m[4];
  const Floats oddB = (m[3] - m[4]) * constant<kB>();
  return {m[0] + evenA + evenB, oddA + oddB, multiplyAdd(evenA, constant<0.5F>(), evenB + evenB),
          multiplyAdd(oddA, constant<0.5F>(), oddB + oddB + m[5])};
}

/// Applies a transform down the columns of a square and then along its rows. `read` and `write`
/// take a row-major index.
template <size_t From, size_t To>
[[gnu::always_inline]] inline void transformSquare(Line<To> (&transform)(const Line<From>&),
                                                   const auto& read, const auto& write) {
  std::array<Line<From>, To> half;
  // These loops stay rolled: unrolled, the square would be spilled to the stack anyway.
#pragma clang loop unroll(disable)
  for (size_t column = 0; column < From; ++column) {
    Line<From> line;
    unroll<From>([&]<size_t Row> { line[Row] = read(Row * From + column); });
    const Line<To> result = transform(line);
    unroll<To>([&]<size_t Row> { half[Row][column] = result[Row]; });
  }
#pragma clang loop unroll(disable)
  for (size_t row = 0; row < To; ++row) {
    const Line<To> result = transform(half[row]);
    unroll<To>([&]<size_t Column> { write(row * To + Column, result[Column]); });
  }
}

/// The pixels of a square of an image, row by row. Those outside it are `outside`.
template <size_t Side, class Float>
std::array<Float*, Side * Side> squareAt(Float* image, size_t height, size_t width, size_t channels,
                                         size_t top, size_t left, Float* outside) {
  std::array<Float*, Side * Side> pixels{};
  for (size_t row = 0; row < Side; ++row) {
    for (size_t column = 0; column < Side; ++column) {
      // A position before the image wraps around.
      const size_t y = top + row;
      const size_t x = left + column;
      pixels[row * Side + column] =
          y < height && x < width ? image + (y * width + x) * channels : outside;
    }
  }
  return pixels;
}

/// The transformed tiles of a block: one matrix for each point, with a row for each tile.
struct Matrices {
  float* first;
  size_t rowStride;
  size_t matrixStride;

  Matrices(float* first, size_t tiles, size_t channels)
      : first(first),
        rowStride(roundUp(channels, kLanes)),
        matrixStride(checkedMultiply(tiles, rowStride) + kStagger) {}
};

Matrices inputsOf(const Winograd& problem, const Winograd::Block& block) {
  return {block.matrices, block.tiles.size(), problem.layout.depth};
}

Matrices productsOf(const Winograd& problem, const Winograd::Block& block) {
  const size_t offset = Winograd::kPoints * inputsOf(problem, block).matrixStride;
  return {block.matrices + offset, block.tiles.size(), problem.layout.columns};
}

[[gnu::noinline]] void transformInputTile(const float* const* pixels, size_t channels, float* row,
                                          size_t matrixStride) {
  for (size_t channel = 0; channel < channels; channel += kLanes) {
    transformSquare(
        inputLine, [&](size_t at) { return simd::load(pixels[at] + channel); },
        [&](size_t at, Floats value) { simd::store(row + at * matrixStride + channel, value); });
  }
}

/// Returns the total of the sums, which any NaN or infinity reaches.
[[gnu::noinline]] Floats transformOutputTile(const float* row, size_t matrixStride, size_t filters,
                                             const Finish& finish, float* const* pixels) {
  const Floats low = simd::splat(finish.low);
  const Floats high = simd::splat(finish.high);
  Floats total{};
  for (size_t filter = 0; filter < filters; filter += kLanes) {
    Floats sum{};
    const Floats bias = finish.bias ? simd::load(finish.bias + filter) : Floats{};
    transformSquare(
        outputLine, [&](size_t at) { return simd::load(row + at * matrixStride + filter); },
        [&](size_t at, Floats value) {
          sum += value;
          simd::storeFirst(pixels[at] + filter, simd::clamp(value + bias, low, high),
                           filters - filter);
        });
    total += simd::keepFirst(sum, filters - filter, 0);
  }
  return total;
}

/// The image and the first output pixel of a tile.
std::array<size_t, 3> placeOf(const Winograd& problem, size_t index) {
  const size_t tileRow = index / problem.tilesAcross();
  return {tileRow / problem.tilesDown(), tileRow % problem.tilesDown() * kTile,
          index % problem.tilesAcross() * kTile};
}

/// One row of points, from a panel whose nine taps are `floats` each.
[[gnu::noinline]] void transformWeightRow(size_t row, const float* panel, size_t floats,
                                          float* points, size_t pointStride) {
  // The transform is linear, so what it makes of each unit vector is what that tap counts for.
  const Floats shares = weightLine({Floats{1, 0, 0}, Floats{0, 1, 0}, Floats{0, 0, 1}})[row];
  const Floats top = simd::splat(shares[0]);
  const Floats middle = simd::splat(shares[1]);
  const Floats bottom = simd::splat(shares[2]);
  for (const float* end = panel + floats; panel != end; panel += kLanes, points += kLanes) {
    Line<3> mixed;
    unroll<3>([&]<size_t X> {
      const auto tap = [&](size_t y) { return simd::load(panel + (3 * y + X) * floats); };
      mixed[X] = multiplyAdd(tap(2), bottom, multiplyAdd(tap(1), middle, tap(0) * top));
    });
    const Line<kSide> result = weightLine(mixed);
    unroll<kSide>([&]<size_t X> { simd::store(points + X * pointStride, result[X]); });
  }
}

/// The products at one point, for a packed matrix whose columns begin at `firstColumn`.
void multiplyPoint(const Winograd& problem, const Winograd::Block& block, size_t point,
                   const float* weights, const Panels& layout, size_t firstColumn) {
  const Matrices in = inputsOf(problem, block);
  const Matrices out = productsOf(problem, block);
  gemm({.a = in.first + point * in.matrixStride,
        .aStride = in.rowStride,
        .rows = block.tiles.size(),
        .b = weights,
        .layout = layout,
        .c = out.first + point * out.matrixStride + firstColumn,
        .cStride = out.rowStride},
       {0, layout.count()});
}

}  // namespace

size_t Winograd::blockBytes(size_t tiles) const {
  const size_t point = checkedAdd(Matrices(nullptr, tiles, layout.depth).matrixStride,
                                  Matrices(nullptr, tiles, layout.columns).matrixStride);
  return checkedMultiply(point, kPoints, sizeof(float));
}

size_t Winograd::workspaceBytes() const {
  // A row of points of one panel, or a pixel that lies outside the image.
  const size_t weights =
      checkedMultiply(kSide, Panels{layout.depth, layout.width}.floats() + kStagger);
  return checkedMultiply(roundUp(std::max(weights, layout.columns), kStagger), sizeof(float));
}

void Winograd::transformWeights(const float* direct, float* transformed, Range panels) const {
  for (size_t panel = panels.begin; panel < panels.end; ++panel) {
    const Range columns = layout.columnsOf({panel, panel + 1});
    const size_t offset = columns.begin * layout.depth;
    for (size_t row = 0; row < kSide; ++row) {
      transformWeightRow(row, direct + kTaps * offset,
                         Panels{layout.depth, columns.size()}.floats(),
                         transformed + row * kSide * layout.floats() + offset, layout.floats());
    }
  }
}

void Winograd::transformInput(const float* input, const Block& block, Range tiles,
                              void* workspace) const {
  const auto& [batch, depth, height, width] = window;
  const size_t channels = layout.depth;
  const Matrices in = inputsOf(*this, block);
  auto* zeros = static_cast<float*>(workspace);
  std::fill_n(zeros, channels, 0.0F);
  for (size_t index = tiles.begin; index < tiles.end; ++index) {
    const auto [image, y, x] = placeOf(*this, index);
    const auto pixels = squareAt<kSide, const float>(
        input + image * height.input * width.input * channels, height.input, width.input, channels,
        y - height.padBefore, x - width.padBefore, zeros);
    transformInputTile(pixels.data(), channels,
                       in.first + (index - block.tiles.begin) * in.rowStride, in.matrixStride);
  }
}

void Winograd::multiply(const float* transformed, const Block& block) const {
  for (size_t point = 0; point < kPoints; ++point) {
    multiplyPoint(*this, block, point, transformed + point * layout.floats(), layout, 0);
  }
}

void Winograd::transformAndMultiply(const float* direct, const Block& block, Range panels,
                                    void* workspace) const {
  auto* points = static_cast<float*>(workspace);
  for (size_t panel = panels.begin; panel < panels.end; ++panel) {
    const Range columns = layout.columnsOf({panel, panel + 1});
    const Panels one{layout.depth, columns.size()};
    const size_t pointStride = one.floats() + kStagger;
    for (size_t row = 0; row < kSide; ++row) {
      transformWeightRow(row, direct + kTaps * columns.begin * layout.depth, one.floats(), points,
                         pointStride);
      for (size_t x = 0; x < kSide; ++x) {
        multiplyPoint(*this, block, row * kSide + x, points + x * pointStride, one, columns.begin);
      }
    }
  }
}

bool Winograd::transformOutput(const Block& block, Range tiles, const Finish& finish, float* output,
                               void* workspace) const {
  const auto& [batch, depth, height, width] = window;
  const size_t filters = layout.columns;
  const Matrices out = productsOf(*this, block);
  bool isFinite = true;
  for (size_t index = tiles.begin; index < tiles.end; ++index) {
    const auto [image, y, x] = placeOf(*this, index);
    const auto pixels =
        squareAt<kTile>(output + image * height.output * width.output * filters, height.output,
                        width.output, filters, y, x, static_cast<float*>(workspace));
    const Floats total =
        transformOutputTile(out.first + (index - block.tiles.begin) * out.rowStride,
                            out.matrixStride, filters, finish, pixels.data());
    isFinite &= simd::allTrue(total * 0 == 0);
  }
  return isFinite;
}

}  // namespace lanewise::kernels
