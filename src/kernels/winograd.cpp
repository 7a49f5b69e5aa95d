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

template <size_t Size>
using Line = std::array<Floats, Size>;

/// The one-dimensional transforms. They evaluate polynomials at a few points and interpolate back.
template <size_t Tile>
struct Transforms;

/// At 0, 1, -1 and infinity.
template <>
struct Transforms<2> {
  static Line<4> input(const Line<4>& d) {
    return {d[0] - d[2], d[2] + d[1], d[2] - d[1], d[3] - d[1]};
  }
  static Line<4> weights(const Line<3>& g) {
    return {g[0], (g[0] + g[2] + g[1]) * 0.5F, (g[0] + g[2] - g[1]) * 0.5F, g[2]};
  }
  static Line<3> taps(const Line<4>& u) { return {u[0], u[1] - u[2], u[3]}; }
  static Line<2> output(const Line<4>& m) { return {m[0] + m[1] + m[2], m[1] - m[2] + m[3]}; }
};

/// At 0, a, -a, b, -b and infinity. These two round less than the usual 1 and 2 do.
template <>
struct Transforms<4> {
  static constexpr float kB = std::numbers::sqrt2_v<float>;
  static constexpr float kA = kB / 2;

  static Line<6> input(const Line<6>& d) {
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
  static Line<6> weights(const Line<3>& g) {
    const Floats evenA = (g[0] + g[2] * 0.5F) * (-2.0F / 3);
    const Floats oddA = g[1] * (kA * -2 / 3);
    const Floats evenB = (g[0] + g[2] * 2.0F) * (1.0F / 6);
    const Floats oddB = g[1] * (kB / 6);
    return {g[0], evenA + oddA, evenA - oddA, evenB + oddB, evenB - oddB, g[2]};
  }
  static Line<3> taps(const Line<6>& u) { return {u[0], (u[3] - u[4]) * (3 / kB), u[5]}; }
  static Line<4> output(const Line<6>& m) {
    const Floats evenA = m[1] + m[2];
    const Floats oddA = (m[1] - m[2]) * constant<kA>();
    const Floats evenB = m[3] + m[4];
    const Floats oddB = (m[3] - m[4]) * constant<kB>();
    return {m[0] + evenA + evenB, oddA + oddB, multiplyAdd(evenA, constant<0.5F>(), evenB + evenB),
            multiplyAdd(oddA, constant<0.5F>(), oddB + oddB + m[5])};
  }
};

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

  /// The extra cache line keeps the matrices from competing for the same cache sets.
  Matrices(float* first, size_t tiles, size_t channels)
      : first(first),
        rowStride(roundUp(channels, kLanes)),
        matrixStride(checkedMultiply(tiles, rowStride) + 16) {}
};

Matrices inputsOf(const Winograd& problem, const Winograd::Block& block) {
  return {block.matrices, block.tiles.size(), problem.layout.depth};
}

Matrices productsOf(const Winograd& problem, const Winograd::Block& block) {
  const size_t offset = winogradMatrices(problem.tile) * inputsOf(problem, block).matrixStride;
  return {block.matrices + offset, block.tiles.size(), problem.layout.columns};
}

template <size_t Tile>
[[gnu::noinline]] void transformInputTile(const float* const* pixels, size_t channels, float* row,
                                          size_t matrixStride) {
  for (size_t channel = 0; channel < channels; channel += kLanes) {
    transformSquare(
        Transforms<Tile>::input, [&](size_t at) { return simd::load(pixels[at] + channel); },
        [&](size_t at, Floats value) { simd::store(row + at * matrixStride + channel, value); });
  }
}

template <size_t Tile>
[[gnu::noinline]] void transformOutputTile(const float* row, size_t matrixStride, size_t filters,
                                           const Finish& finish, float* const* pixels) {
  const Floats low = simd::splat(finish.low);
  const Floats high = simd::splat(finish.high);
  for (size_t filter = 0; filter < filters; filter += kLanes) {
    const Floats bias = finish.bias ? simd::load(finish.bias + filter) : Floats{};
    transformSquare(
        Transforms<Tile>::output,
        [&](size_t at) { return simd::load(row + at * matrixStride + filter); },
        [&](size_t at, Floats value) {
          simd::storeFirst(pixels[at] + filter, simd::clamp(value + bias, low, high),
                           filters - filter);
        });
  }
}

/// The image and the first output pixel of a tile.
std::array<size_t, 3> placeOf(const Winograd& problem, size_t index) {
  const size_t tileRow = index / problem.tilesAcross();
  return {tileRow / problem.tilesDown(), tileRow % problem.tilesDown() * problem.tile,
          index % problem.tilesAcross() * problem.tile};
}

template <size_t Tile>
void transformInputs(const Winograd& problem, const float* input, const Winograd::Block& block,
                     Range tiles, float* zeros) {
  const auto& [batch, depth, height, width] = problem.window;
  const size_t channels = problem.layout.depth;
  const Matrices in = inputsOf(problem, block);
  std::fill_n(zeros, channels, 0.0F);
  for (size_t index = tiles.begin; index < tiles.end; ++index) {
    const auto [image, y, x] = placeOf(problem, index);
    const auto pixels = squareAt<Tile + 2, const float>(
        input + image * height.input * width.input * channels, height.input, width.input, channels,
        y - height.padBefore, x - width.padBefore, zeros);
    transformInputTile<Tile>(pixels.data(), channels,
                             in.first + (index - block.tiles.begin) * in.rowStride,
                             in.matrixStride);
  }
}

template <size_t Tile>
void transformOutputs(const Winograd& problem, const Winograd::Block& block, Range tiles,
                      const Finish& finish, float* output, float* overhang) {
  const auto& [batch, depth, height, width] = problem.window;
  const size_t filters = problem.layout.columns;
  const Matrices out = productsOf(problem, block);
  for (size_t index = tiles.begin; index < tiles.end; ++index) {
    const auto [image, y, x] = placeOf(problem, index);
    const auto pixels = squareAt<Tile>(output + image * height.output * width.output * filters,
                                       height.output, width.output, filters, y, x, overhang);
    transformOutputTile<Tile>(out.first + (index - block.tiles.begin) * out.rowStride,
                              out.matrixStride, filters, finish, pixels.data());
  }
}

template <size_t Tile>
void transformWeights(float* packed, size_t matrixFloats, Range floats) {
  for (float* first = packed + floats.begin; first != packed + floats.end; first += kLanes) {
    transformSquare(
        Transforms<Tile>::weights, [&](size_t at) { return simd::load(first + at * matrixFloats); },
        [&](size_t at, Floats value) { simd::store(first + at * matrixFloats, value); });
  }
}

template <size_t Tile>
void recoverTaps(const float* packed, size_t matrixFloats, Range floats, float* taps) {
  for (size_t offset = 0; offset < floats.size(); offset += kLanes) {
    transformSquare(
        Transforms<Tile>::taps,
        [&](size_t at) { return simd::load(packed + at * matrixFloats + floats.begin + offset); },
        [&](size_t tap, Floats value) { simd::store(taps + tap * floats.size() + offset, value); });
  }
}

constexpr size_t kTaps = 9;

Range floatsOf(const Panels& layout, Range panels) {
  const Range columns = layout.columnsOf(panels);
  return {columns.begin * layout.depth, roundUp(columns.end, kLanes) * layout.depth};
}

}  // namespace

void packWinograd(size_t tile, const Panels& layout, const float* weights, float* packed,
                  Range panels) {
  // The transform treats every element alike, so it can work in place on packed taps.
  for (size_t tap = 0; tap < kTaps; ++tap) {
    packPanels(layout, {weights + tap * layout.depth, 1, kTaps * layout.depth},
               packed + tap * layout.floats(), panels);
  }
  (tile == 2 ? transformWeights<2> : transformWeights<4>)(packed, layout.floats(),
                                                          floatsOf(layout, panels));
}

void unpackWinograd(size_t tile, const Panels& layout, const float* packed, float* direct) {
  for (size_t panel = 0; panel < layout.count(); ++panel) {
    const Range floats = floatsOf(layout, {panel, panel + 1});
    (tile == 2 ? recoverTaps<2> : recoverTaps<4>)(packed, layout.floats(), floats,
                                                  direct + kTaps * floats.begin);
  }
}

size_t Winograd::blockTiles() const {
  // Few enough to stay in the second-level cache, and enough to repay streaming the weights.
  constexpr size_t kWanted = 2 * kGemmRowStep;
  const size_t blocks = std::max(tiles() / kWanted, size_t{1});
  return tiles() > 4 * kWanted ? kWanted : roundUp(divideUp(tiles(), blocks), 3);
}

size_t Winograd::blockBytes() const {
  const size_t point = checkedAdd(Matrices(nullptr, blockTiles(), layout.depth).matrixStride,
                                  Matrices(nullptr, blockTiles(), layout.columns).matrixStride);
  return checkedMultiply(point, winogradMatrices(tile), sizeof(float));
}

size_t Winograd::spareBytes() const {
  return checkedMultiply(roundUp(std::max(layout.depth, layout.columns), 16), sizeof(float));
}

void Winograd::transformInput(const float* input, const Block& block, Range tiles,
                              void* spare) const {
  (tile == 2 ? transformInputs<2> : transformInputs<4>)(*this, input, block, tiles,
                                                        static_cast<float*>(spare));
}

void Winograd::multiply(const float* weights, const Block& block, Range points) const {
  const Matrices in = inputsOf(*this, block);
  const Matrices out = productsOf(*this, block);
  for (size_t point = points.begin; point < points.end; ++point) {
    gemm({.a = in.first + point * in.matrixStride,
          .aStride = in.rowStride,
          .rows = block.tiles.size(),
          .b = weights + point * layout.floats(),
          .layout = layout,
          .c = out.first + point * out.matrixStride,
          .cStride = out.rowStride},
         {0, layout.count()});
  }
}

void Winograd::transformOutput(const Block& block, Range tiles, const Finish& finish, float* output,
                               void* spare) const {
  (tile == 2 ? transformOutputs<2> : transformOutputs<4>)(*this, block, tiles, finish, output,
                                                          static_cast<float*>(spare));
}

}  // namespace lanewise::kernels
