#include <cmath>

#include "kernels/block_product.h"
#include "ops/block_matmul.h"
#include "ops/integer_pointwise.h"
#include "ops/integer_product.h"
#include "ops/matmul.h"
#include "ops/pool.h"
#include "support.h"

namespace lanewise::testing {
namespace {

using kernels::Dot;

/// Bytes from `low` to `high` as int8 counts them. Those of uint8 are 128 higher.
Tensor bytesBetween(Random& random, DType dtype, const Shape& shape, int low, int high) {
  const Tensor tensor(dtype, shape);
  // Only the extremes can saturate a sum.
  const bool onlyExtremes = random.size(0, 3) == 0;
  for (uint8_t& byte : tensor.elements<uint8_t>()) {
    const size_t step =
        onlyExtremes ? random.size(0, 1) * (high - low) : random.size(0, high - low);
    byte = static_cast<uint8_t>(low + step + (dtype == DType::Uint8 ? 128 : 0));
  }
  return tensor;
}

/// Random operands that a dot product is exact for on this host. One that the host lacks is held to
/// the activations on which all hosts agree, which still takes its whole path.
struct Operands {
  Operands(Random& random, const Shape& aShape, const Shape& wShape, size_t columns,
           bool isDepthwise) {
    const bool hasByteDots = kernels::fastestDot(0, 1) != Dot::Shorts;
    const Dot native = kernels::fastestDot(INT8_MIN, INT8_MAX);
    if (hasByteDots) {
      dot = random.pick({Dot::Shorts, Dot::BytePairs, Dot::UnsignedBytes, Dot::SignedBytes});
    }
    int low = INT8_MIN;
    int high = INT8_MAX;
    if (dot == Dot::SignedBytes && dot != native) low = 0;
    if (dot == Dot::UnsignedBytes && dot != native) high = -1;
    if (dot == Dot::BytePairs && native == Dot::SignedBytes) high = -1;
    const DType aType = random.pick({DType::Int8, DType::Uint8});
    tensors = {bytesBetween(random, aType, aShape, low, high)};

    const int most = dot == Dot::BytePairs ? kernels::kSmallWeight : 128;
    const DType wType = random.pick({DType::Int8, DType::Uint8});
    tensors.push_back(bytesBetween(random, wType, wShape, -most, std::min(most, INT8_MAX)));
    tensors.push_back(bytesBetween(random, aType, {}, low, high));
    // Depthwise weights less their zero points take nine bits, which small ones must not.
    const int spread = (isDepthwise && dot == Dot::BytePairs) || random.flip() ? 0 : INT8_MAX - 1;
    const int shared = static_cast<int>(random.size(0, 2 * spread)) - spread;
    tensors.push_back(random.flip() ? bytesBetween(random, wType, {columns}, -spread, spread)
                                    : bytesBetween(random, wType, {columns}, shared, shared));
    a = numbersOf(tensors[0]);
    w = numbersOf(tensors[1]);
    aZero = numbersOf(tensors[2])[0];
    wZeros = numbersOf(tensors[3]);
  }

  double term(size_t aIndex, size_t wIndex, size_t column) const {
    return (a[aIndex] - aZero) * (w[wIndex] - wZeros[column]);
  }

  Dot dot = Dot::Shorts;
  std::vector<Tensor> tensors;
  std::vector<double> a;
  std::vector<double> w;
  double aZero;
  std::vector<double> wZeros;
};

void pack(ops::IntegerProduct& op, Operands& operands) {
  Tensor& weights = operands.tensors[1];
  const std::vector<int32_t> zeroPoints(operands.wZeros.begin(), operands.wZeros.end());
  const ops::IntegerWeights::Source source{weights.bytes().data(), weights.dtype(),
                                           zeroPoints.data()};
  ops::IntegerWeights layout = op.layoutFor(weights.shape());
  layout.specialize(source);
  (layout.depthwise ? layout.depthwise->dot : layout.panels.dot) = operands.dot;
  if (layout.depthwise && operands.dot != Dot::Shorts) layout.depthwise->parts = 2;
  const Tensor packed(weights.dtype(), {layout.bytes()});
  layout.pack(source, packed.bytes().data(), {0, layout.matrices});
  op.packed = {TensorInfo(weights).dims, layout};
  weights = packed;
}

kernels::SumTarget randomRounding(Random& random) {
  const DType dtype = random.pick({DType::Int8, DType::Uint8});
  kernels::SumTarget target{
      .dtype = dtype,
      .zeroPoint = static_cast<int32_t>(random.size(0, 255)) - (dtype == DType::Int8 ? 128 : 0)};
  if (random.flip()) {
    target.low = -20.25F;
    target.high = 41.75F;
  }
  return target;
}

double roundInto(const kernels::SumTarget& target, double value) {
  const double least = target.dtype == DType::Int8 ? INT8_MIN : 0;
  const double steps = std::nearbyint(std::clamp<double>(value, target.low, target.high));
  return std::clamp(steps + target.zeroPoint, least, least + UINT8_MAX);
}

/// Checks the int32 sums, and both ways of scaling them. Scales are powers of two, so float32 is
/// exact, ties included.
void checkProduct(Random& random, const OperatorPtr& real, Operands operands,
                  const std::vector<double>& sums) {
  CAPTURE(std::to_underlying(operands.dot));
  const auto op = std::make_shared<ops::IntegerProduct>(real);
  if (random.size(0, 4) > 0) pack(*op, operands);
  REQUIRE(numbersOf(runInPieces(random, op, operands.tensors)[0]) == sums);

  const size_t columns = operands.wZeros.size();
  std::vector<float> scales(random.flip() ? columns : 1);
  const Tensor bias(DType::Int32, {columns});
  for (float& scale : scales) scale = std::ldexp(1.F, -static_cast<int>(random.size(6, 11)));
  for (int32_t& offset : bias.elements<int32_t>()) {
    offset = static_cast<int32_t>(random.size(0, 20000)) - 10000;
  }
  operands.tensors.push_back(Tensor::vectorOf(scales));
  std::vector<double> expected = sums;
  for (size_t at = 0; at < sums.size(); ++at) expected[at] *= scales[at % scales.size()];
  REQUIRE(numbersOf(runInPieces(random, op, operands.tensors)[0]) == expected);

  op->rounded = randomRounding(random);
  operands.tensors.push_back(bias);
  for (size_t at = 0; at < sums.size(); ++at) {
    expected[at] = roundInto(*op->rounded, (sums[at] + bias.elements<int32_t>()[at % columns]) *
                                               scales[at % scales.size()]);
  }
  REQUIRE(numbersOf(runInPieces(random, op, operands.tensors)[0]) == expected);
}

TEST_CASE("an integer matrix product is exact") {
  Random random(1);
  for (size_t round = 0; round < 400; ++round) {
    const size_t batch = random.size(1, 2);
    const size_t rows = random.size(1, round % 20 == 0 ? 200 : 14);
    const size_t depth = random.size(0, 70);
    const size_t columns = random.size(1, round % 10 == 0 ? 300 : 30);
    const size_t matrices = random.flip() ? batch : 1;
    const Operands operands(random, {batch, rows, depth}, {matrices, depth, columns}, columns,
                            false);
    std::vector<double> sums(batch * rows * columns);
    for (size_t at = 0; at < sums.size(); ++at) {
      const size_t row = at / columns;
      for (size_t k = 0; k < depth; ++k) {
        sums[at] += operands.term(row * depth + k,
                                  (row / rows % matrices * depth + k) * columns + at % columns,
                                  at % columns);
      }
    }
    CAPTURE(round);
    checkProduct(random, make<ops::MatMul>(), operands, sums);
  }
}

TEST_CASE("an integer convolution is exact") {
  Random random(2);
  for (size_t round = 0; round < 600; ++round) {
    const bool isDepthwise = random.flip();
    const size_t groups =
        isDepthwise ? random.size(1, round % 20 == 0 ? 300 : 36) : random.size(1, 2);
    const size_t groupChannels = isDepthwise ? 1 : random.size(2, 9);
    const size_t groupFilters = isDepthwise ? 1 : random.size(1, 14);
    const size_t rank = random.pick({1, 2, 2, 2, 3});
    Shape image{random.size(1, 2)};
    Shape kernel;
    Shape result = image;
    ops::WindowAttributes window{.pads = std::vector<int64_t>(2 * rank)};
    for (size_t axis = 0; axis < rank; ++axis) {
      const size_t taps = random.size(1, rank == 3 ? 2 : 5);
      const size_t stride = random.size(1, 3);
      const size_t dilation = random.pick({1, 1, 2});
      const std::array pads{random.size(0, 2), random.size(0, 2)};
      const size_t spare = random.size(0, rank == 3 ? 1 : 5);
      kernel.push_back(taps);
      image.push_back((taps - 1) * dilation + 1 + spare);
      result.push_back((spare + pads[0] + pads[1]) / stride + 1);
      window.strides.push_back(stride);
      window.dilations.push_back(dilation);
      window.pads[axis] = pads[0];
      window.pads[rank + axis] = pads[1];
    }
    image.push_back(groups * groupChannels);
    result.push_back(groups * groupFilters);
    kernel.push_back(groupChannels);
    const size_t depth = elementCount(kernel);
    Shape filters = kernel;
    filters.insert(0, result.back());

    const Operands operands(random, image, filters, result.back(), isDepthwise);
    std::vector<double> sums(elementCount(result));
    for (size_t at = 0; at < sums.size(); ++at) {
      const Shape output = coordinatesOf(at, result);
      for (size_t k = 0; k < depth; ++k) {
        const Shape tap = coordinatesOf(k, kernel);
        Shape input = output;
        bool isInside = true;
        for (size_t axis = 0; axis < rank; ++axis) {
          input[axis + 1] = output[axis + 1] * window.strides[axis] +
                            tap[axis] * window.dilations[axis] - window.pads[axis];
          isInside &= input[axis + 1] < image[axis + 1];
        }
        input.back() = output.back() / groupFilters * groupChannels + tap.back();
        if (isInside)
          sums[at] +=
              operands.term(indexOf(input, image), output.back() * depth + k, output.back());
      }
    }
    CAPTURE(round);
    checkProduct(random, make<ops::Conv>({window, static_cast<int64_t>(groups)}), operands, sums);
  }
}

TEST_CASE("max pooling of bytes is that of their floats") {
  Random random(6);
  for (size_t round = 0; round < 200; ++round) {
    const auto upTo = [&](size_t most) { return static_cast<int64_t>(random.size(1, most)); };
    const auto pool =
        make<ops::Pool>({.pooling = ops::Pooling::Max,
                         .kernel = {upTo(2) + 1, upTo(2) + 1},
                         .window = {.strides = {upTo(3), upTo(3)},
                                    .dilations = {upTo(2), upTo(2)},
                                    .pads = {upTo(2) - 1, upTo(2) - 1, upTo(2) - 1, upTo(2) - 1}}});
    const Shape shape{random.size(1, 2), random.size(5, 8), random.size(5, 8), random.size(1, 40)};
    const Tensor bytes = random.bits(random.pick({DType::Int8, DType::Uint8}), shape);
    const Tensor floats(DType::Float32, shape);
    std::ranges::copy(numbersOf(bytes), floats.elements<float>().begin());
    REQUIRE(numbersOf(runInPieces(random, pool, {bytes})[0]) ==
            numbersOf(runInPieces(random, pool, {floats})[0]));
  }
}

TEST_CASE("bytes add and multiply with broadcasting") {
  Random random(3);
  for (size_t round = 0; round < 300; ++round) {
    const Shape shape{random.size(1, 3), random.size(1, 3), random.size(1, 40)};
    std::vector<Tensor> inputs;
    for (const bool broadcasts : {false, true}) {
      Shape own = shape;
      for (size_t& length : own) length = broadcasts && random.flip() ? 1 : length;
      inputs.push_back(random.bits(random.pick({DType::Int8, DType::Uint8}), own));
    }
    if (random.flip()) std::swap(inputs[0], inputs[1]);
    const ops::IntegerBinaryAttributes binary{
        random.flip(), {3, 100}, {0.25F, -0.125F}, randomRounding(random)};
    const std::array values{numbersOf(inputs[0]), numbersOf(inputs[1])};
    std::vector<double> expected;
    for (size_t at = 0; at < elementCount(shape); ++at) {
      const auto real = [&](size_t index) {
        const double stored =
            values[index][indexOf(coordinatesOf(at, shape), inputs[index].shape())];
        return (stored - binary.zeroPoints[index]) * binary.scales[index];
      };
      expected.push_back(
          roundInto(binary.rounded, binary.multiplies ? real(0) * real(1) : real(0) + real(1)));
    }
    REQUIRE(numbersOf(runInPieces(random, make<ops::IntegerBinary>(binary), inputs)[0]) ==
            expected);
  }
}

/// Makes each sixteen values of a row a third of a step from multiples of their largest over 127,
/// except for that one. Gives what they are rounded to.
std::vector<float> nudgeFromSteps(Random& random, std::span<float> values, size_t depth,
                                  size_t blockSize) {
  std::vector<float> rounded;
  float step = 0;
  for (size_t at = 0; at < values.size(); ++at) {
    const bool isLargest = at % depth % 16 == 0;
    if (at % depth % blockSize % 32 == 0)
      step = (random.flip() ? 1.F : -1.F) / static_cast<float>(random.size(100, 900));
    const float steps = isLargest ? 127 : static_cast<float>(random.size(0, 252)) - 126;
    rounded.push_back(steps * step);
    values[at] = rounded.back() + (isLargest ? 0 : step / 3);
  }
  return rounded;
}

TEST_CASE("floats multiply by packed blocks as by the weights that they stand for") {
  Random random(4);
  for (size_t round = 0; round < 300; ++round) {
    const ops::BlockMatMulAttributes layout{random.pick<size_t>({2, 4, 8}), random.size(1, 150),
                                            random.size(1, round % 10 == 0 ? 220 : 30),
                                            random.pick<size_t>({16, 32, 48, 128}), random.flip()};
    const auto [bits, depth, columns, blockSize, mayRound] = layout;
    const size_t rows = random.flip() ? 1 : random.size(2, round % 25 == 0 ? 200 : 8);
    const size_t blocks = divideUp(depth, blockSize);
    std::vector<Tensor> inputs{random.floats({rows, depth}),
                               random.bits(DType::Uint8, {columns, blocks, blockSize * bits / 8}),
                               random.floats({columns, blocks})};
    if (random.flip()) inputs.push_back(random.floats({columns, blocks}));
    std::vector<float> values(std::from_range, inputs[0].elements<float>());
    if (mayRound && kernels::canRoundRows(bits)) {
      values = nudgeFromSteps(random, inputs[0].elements<float>(), depth, blockSize);
    }
    std::vector<double> expected(rows * columns);
    for (size_t at = 0; at < expected.size(); ++at) {
      for (size_t k = 0; k < depth; ++k) {
        const size_t block = at % columns * blocks + k / blockSize;
        const size_t bit = (block * blockSize + k % blockSize) * bits;
        const int stored = inputs[1].elements<uint8_t>()[bit / 8] >> (bit % 8) & ((1 << bits) - 1);
        const double zeroPoint =
            inputs.size() > 3 ? inputs[3].elements<float>()[block] : 1 << (bits - 1);
        expected[at] += values[at / columns * depth + k] * (stored - zeroPoint) *
                        inputs[2].elements<float>()[block];
      }
    }
    CAPTURE(round);
    expectClose(runInPieces(random, make<ops::BlockMatMul>(layout), inputs)[0], expected, 1e-4);
  }
}

TEST_CASE("an infinite float times packed blocks keeps its sign") {
  Random random(5);
  for (const bool mayRound : {false, true}) {
    const Tensor row = random.floats({1, 32});
    row.elements<float>()[5] = INFINITY;
    const Tensor weights(DType::Uint8, {2, 1, 16});
    std::ranges::fill(weights.elements<uint8_t>().first(16), 0xaa);
    std::ranges::fill(weights.elements<uint8_t>().last(16), 0x33);
    const Tensor result = runInPieces(random, make<ops::BlockMatMul>({4, 32, 2, 32, mayRound}),
                                      {row, weights, Tensor::vectorOf(std::array{1.F, 1.F})})[0];
    REQUIRE(numbersOf(result) == std::vector<double>{INFINITY, -INFINITY});
  }
}

}  // namespace
}  // namespace lanewise::testing
