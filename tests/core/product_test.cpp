#include <cmath>

#include "kernels/gemm.h"
#include "ops/attention.h"
#include "ops/matmul.h"
#include "support.h"

namespace lanewise::testing {
namespace {

using Numbers = std::vector<double>;

/// A stack of `rows` x `depth` matrices times one of `depth` x `columns`, which may be shorter.
Numbers multiply(const Numbers& a, const Numbers& b, size_t stack, size_t rows, size_t depth,
                 size_t columns) {
  Numbers sums(stack * rows * columns);
  for (size_t index = 0; index < sums.size(); ++index) {
    const size_t row = index / columns;
    for (size_t k = 0; k < depth; ++k) {
      sums[index] +=
          a[row * depth + k] * b[((row / rows * depth + k) * columns + index % columns) % b.size()];
    }
  }
  return sums;
}

TEST_CASE("matrix products, with an operand of any broadcast in the epilogue") {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    CAPTURE(round);
    // Now and then, weights too large for the cache, which are cut into blocks of columns.
    const bool isLarge = round % 60 == 0;
    const size_t stack = random.size(1, 3);
    const size_t rows = random.size(1, isLarge ? 20 : 60);
    const size_t depth = isLarge ? 301 : random.size(0, 20);
    const size_t columns = isLarge ? random.size(380, 400) : random.size(1, 50);
    const Tensor a = random.floats({stack, rows, depth});
    const Tensor b = random.floats({random.pick<size_t>({1, stack}), depth, columns});
    const Tensor addend =
        random.floats({random.pick<size_t>({1, stack}), random.pick<size_t>({1, rows}),
                       random.pick<size_t>({1, columns})});
    const auto op = std::make_shared<ops::MatMul>();
    op->epilogue = {{Function::Add}, {Function::Relu}};
    const Tensor result = runInPieces(random, op, {a, b, addend})[0];

    Numbers sums = multiply(numbersOf(a), numbersOf(b), stack, rows, depth, columns);
    for (size_t index = 0; index < sums.size(); ++index) {
      const size_t at = indexOf(coordinatesOf(index, result.shape()), addend.shape());
      sums[index] = std::max(sums[index] + addend.elements<float>()[at], 0.0);
    }
    expectClose(result, sums, 1e-5);
  }
}

TEST_CASE("matrix products that pass over zeros") {
  Random random(3);
  for (int round = 0; round < 100; ++round) {
    CAPTURE(round);
    // Now and then, more steps than the lists hold at once.
    const bool isLarge = round % 50 == 0;
    const size_t rows = random.size(isLarge ? 150 : 1, isLarge ? 160 : 20);
    const size_t depth = isLarge ? 2001 : random.size(30, 200);
    const kernels::Panels layout{depth, random.size(14, isLarge ? 20 : 70)};
    const Tensor a = random.floats({rows, depth});
    const size_t oneIn = random.size(6, 12);
    for (float& element : a.elements<float>()) element *= random.size(1, oneIn) == 1 ? 1.0F : 0.0F;
    if (round % 4 == 1) a.elements<float>()[random.size(0, a.size() - 1)] = std::nanf("");
    const Tensor b = random.floats({depth, layout.columns});
    const Tensor packed(DType::Float32, {layout.floats()});
    const Tensor result(DType::Float32, {rows, layout.columns});
    kernels::packPanels(layout, {b.elements<float>().data(), layout.columns, 1},
                        packed.elements<float>().data(), {0, layout.count()});
    kernels::gemm({.a = a.elements<float>().data(),
                   .aStride = depth,
                   .rows = rows,
                   .b = packed.elements<float>().data(),
                   .layout = layout,
                   .c = result.elements<float>().data(),
                   .cStride = layout.columns,
                   .isFinite = true},
                  {0, layout.count()});
    expectClose(result, multiply(numbersOf(a), numbersOf(b), 1, rows, depth, layout.columns), 1e-5);
  }
}

TEST_CASE("attention") {
  Random random(2);
  for (int round = 0; round < 100; ++round) {
    CAPTURE(round);
    const size_t heads = random.size(1, 3);
    const size_t rows = random.size(1, random.pick({2, 60}));
    const size_t depth = random.size(1, 17);
    const size_t length = random.size(1, 40);
    const size_t width = random.size(1, 17);
    const Tensor queries = random.floats({heads, rows, depth});
    const Tensor keys = random.floats({random.pick<size_t>({1, heads}), depth, length});
    const Tensor values = random.floats({heads, length, width});
    const Tensor mask = random.floats({random.pick<size_t>({1, rows}), length});
    const Tensor result =
        runInPieces(random, make<ops::Attention>({.scale = 0.7}), {queries, keys, values, mask})[0];

    Numbers weights = multiply(numbersOf(queries), numbersOf(keys), heads, rows, depth, length);
    Numbers totals(heads * rows);
    for (size_t index = 0; index < weights.size(); ++index) {
      weights[index] = std::exp(0.7 * weights[index] + mask.elements<float>()[index % mask.size()]);
      totals[index / length] += weights[index];
    }
    for (size_t index = 0; index < weights.size(); ++index)
      weights[index] /= totals[index / length];
    expectClose(result, multiply(weights, numbersOf(values), heads, rows, length, width), 1e-5);
  }
}

}  // namespace
}  // namespace lanewise::testing
