// The fastest that this machine and engine multiply and add: a GEMM inner loop on data that stays
// in the first-level cache. It shares no code with the library, so that it can judge it.
#include <emscripten/em_macros.h>
#include <wasm_simd128.h>

#include <array>
#include <cstddef>

namespace {

constexpr std::size_t kLanes = 4;
constexpr std::size_t kDepth = 256;
constexpr std::size_t kMaxRows = 4;
constexpr std::size_t kMaxColumns = 16;
constexpr int kTilesPerCall = 256;

v128_t multiplyAdd(v128_t a, v128_t b, v128_t sum) {
#ifdef __wasm_relaxed_simd__
  return wasm_f32x4_relaxed_madd(a, b, sum);
#else
  return wasm_f32x4_add(wasm_f32x4_mul(a, b), sum);
#endif
}

// C += A B, for row-major A and packed B. Never inlined, because an engine switches to its
// optimised code only between calls.
template <std::size_t Rows, std::size_t Vectors>
[[gnu::noinline]] void tile(const float* a, const float* b, float* c) {
  std::array<std::array<v128_t, Vectors>, Rows> sums{};
  for (std::size_t row = 0; row < Rows; ++row) {
    for (std::size_t v = 0; v < Vectors; ++v) {
      sums[row][v] = wasm_v128_load(c + (((row * Vectors) + v) * kLanes));
    }
  }
  for (const float* const end = a + kDepth; a != end; ++a, b += Vectors * kLanes) {
    for (std::size_t row = 0; row < Rows; ++row) {
      const v128_t left = wasm_v128_load32_splat(a + (row * kDepth));
      for (std::size_t v = 0; v < Vectors; ++v) {
        sums[row][v] = multiplyAdd(left, wasm_v128_load(b + (v * kLanes)), sums[row][v]);
      }
    }
  }
  for (std::size_t row = 0; row < Rows; ++row) {
    for (std::size_t v = 0; v < Vectors; ++v) {
      wasm_v128_store(c + (((row * Vectors) + v) * kLanes), sums[row][v]);
    }
  }
}

// Returns the number of floating-point operations that it did.
template <std::size_t Rows, std::size_t Columns>
double runTiles() {
  alignas(64) std::array<float, kMaxRows * kDepth> a{};
  alignas(64) std::array<float, kDepth * kMaxColumns> b{};
  alignas(64) std::array<float, kMaxRows * kMaxColumns> c{};
  a.fill(0.5F);
  b.fill(0.25F);
  for (int count = 0; count < kTilesPerCall; ++count) {
    tile<Rows, Columns / kLanes>(a.data(), b.data(), c.data());
  }
  // Each sum grew by 1/8 a step, exactly, so the count comes from the work and cannot outrun it.
  const double steps = 8.0 * c.front();
  return 2 * steps * Rows * Columns;
}

}  // namespace

extern "C" {
EMSCRIPTEN_KEEPALIVE double tile3x12() { return runTiles<3, 12>(); }
EMSCRIPTEN_KEEPALIVE double tile2x16() { return runTiles<2, 16>(); }
EMSCRIPTEN_KEEPALIVE double tile4x8() { return runTiles<4, 8>(); }
}
