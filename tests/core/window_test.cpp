#include <cmath>
#include <limits>
#include <optional>

#include "ops/conv.h"
#include "ops/conv_transpose.h"
#include "ops/pool.h"
#include "support.h"

namespace lanewise::testing {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// A window, and a channels-last image that it fits.
struct WindowCase {
  Shape image;
  Shape kernel;
  ops::WindowAttributes window;

  struct Limits {
    size_t rank;
    Range kernel;
    size_t stride;
    size_t dilation;
    size_t extraLength;
  };

  WindowCase(Random& random, const Limits& limits, size_t channels) : image{random.size(1, 2)} {
    window.pads.resize(2 * limits.rank);
    for (size_t axis = 0; axis < limits.rank; ++axis) {
      kernel.push_back(random.size(limits.kernel.begin, limits.kernel.end));
      window.strides.push_back(random.size(1, limits.stride));
      window.dilations.push_back(random.size(1, limits.dilation));
      window.pads[axis] = random.size(0, kernel[axis] - 1);
      window.pads[limits.rank + axis] = random.size(0, kernel[axis] - 1);
      image.push_back((kernel[axis] - 1) * window.dilations[axis] +
                      random.size(1, limits.extraLength));
    }
    image.push_back(channels);
  }

  Shape weights(size_t first, size_t last) const {
    Shape shape{first};
    shape.append(kernel);
    shape.push_back(last);
    return shape;
  }

  /// The pixel of `input` under a tap of the window at `output`, unless that is padding.
  std::optional<size_t> pixelUnder(const Shape& input, const Shape& output, size_t tap) const {
    const Shape offsets = coordinatesOf(tap, kernel);
    size_t pixel = output[0];
    for (size_t axis = 0; axis < kernel.size(); ++axis) {
      const int64_t at = output[1 + axis] * window.strides[axis] +
                         offsets[axis] * window.dilations[axis] - window.pads[axis];
      if (at < 0 || at >= input[1 + axis]) return std::nullopt;
      pixel = pixel * input[1 + axis] + at;
    }
    return pixel;
  }
};

/// Calls `visit(narrow, wide, weight)` with the indices of each product in a convolution from
/// `wide` to `narrow`.
void forEachProduct(const WindowCase& test, const Shape& wide, const Shape& narrow, size_t groups,
                    const auto& visit) {
  const size_t taps = elementCount(test.kernel);
  const size_t depth = wide.back() / groups;
  for (size_t index = 0; index < elementCount(narrow); ++index) {
    const Shape at = coordinatesOf(index, narrow);
    const size_t firstChannel = at.back() / (narrow.back() / groups) * depth;
    for (size_t tap = 0; tap < taps; ++tap) {
      const auto pixel = test.pixelUnder(wide, at, tap);
      for (size_t channel = 0; pixel && channel < depth; ++channel) {
        visit(index, *pixel * wide.back() + firstChannel + channel,
              (at.back() * taps + tap) * depth + channel);
      }
    }
  }
}

/// With a bias, a clamp and a second operand as its epilogue.
void checkConv(Random& random, const WindowCase& test, const Tensor& image, size_t filters,
               size_t groups) {
  const Tensor weights = random.floats(test.weights(filters, test.image.back() / groups));
  const Tensor bias = random.floats({filters});
  const Tensor scale = random.floats({filters});
  const auto op = std::make_shared<ops::Conv>(ops::ConvAttributes{test.window, groups});
  op->epilogue = {{Function::Add}, {Function::Clamp, -4, kInfinity}, {Function::Multiply}};
  const Tensor result = runInPieces(random, op, {image, weights, bias, scale})[0];

  std::vector<double> sums(result.size());
  forEachProduct(
      test, test.image, result.shape(), groups, [&](size_t sum, size_t pixel, size_t weight) {
        sums[sum] += double{image.elements<float>()[pixel]} * weights.elements<float>()[weight];
      });
  for (size_t index = 0; index < sums.size(); ++index) {
    sums[index] = std::max(sums[index] + bias.elements<float>()[index % filters], -4.0) *
                  scale.elements<float>()[index % filters];
  }
  expectClose(result, sums, 2e-5);
}

TEST_CASE("convolution by patches") {
  Random random(1);
  for (int round = 0; round < 150; ++round) {
    CAPTURE(round);
    const size_t groups = random.pick({1, 1, 2, 3});
    const size_t rank = random.size(1, 3);
    const WindowCase test(random, {rank, {1, 3}, 3, 2, 24 / rank / rank + 2},
                          groups * random.size(1, 9));
    checkConv(random, test, random.floats(test.image), groups * random.size(1, 30), groups);
  }
}

TEST_CASE("convolution of long lines, whose patches are read in place") {
  Random random(9);
  for (int round = 0; round < 60; ++round) {
    CAPTURE(round);
    const size_t rank = random.size(1, 3);
    WindowCase test(random, {rank, {2, 4}, 2, 2, 2}, random.size(1, 5));
    test.image[rank] += random.size(100, rank == 1 ? 900 : 150);
    checkConv(random, test, random.floats(test.image), random.size(4, rank == 1 ? 60 : 14), 1);
  }
}

TEST_CASE("convolution of one pixel, which is a product with one row") {
  Random random(6);
  for (size_t filters = 40; filters < 130; ++filters) {
    CAPTURE(filters);
    WindowCase test(random, {1, {1, 1}, 1, 1, 1}, random.size(1, 9));
    test.image[0] = 1;
    checkConv(random, test, random.floats(test.image), filters, 1);
  }
}

TEST_CASE("depthwise convolution") {
  Random random(2);
  for (int round = 0; round < 200; ++round) {
    CAPTURE(round);
    const size_t rank = random.pick({1, 2, 2, 2, 3});
    const size_t channels = random.size(1, 13);
    const WindowCase test(
        random, {rank, {1, rank < 3 ? 6U : 3U}, 3, random.size(1, 2), rank < 3 ? 24U : 4U},
        channels);
    checkConv(random, test, random.floats(test.image), channels * random.pick({1, 1, 2, 5}),
              channels);
  }
}

TEST_CASE("depthwise 3x3 convolution on whole vectors of channels") {
  Random random(8);
  for (int round = 0; round < 100; ++round) {
    CAPTURE(round);
    const size_t channels = 4 * random.size(1, 12);
    WindowCase test(random, {2, {3, 3}, 2, 1, 4}, channels);
    // From one column, to a line of several pieces.
    test.image[2] = random.size(3, random.pick({5, 200})) -
                    std::min<size_t>(test.window.pads[1] + test.window.pads[3], 2);
    checkConv(random, test, random.floats(test.image), channels, channels);
  }
}

TEST_CASE("convolution with fewer filters than a vector has lanes") {
  Random random(7);
  for (int round = 0; round < 80; ++round) {
    CAPTURE(round);
    const size_t rank = random.size(1, 2);
    const WindowCase test(random, {rank, {2, 5}, 2, 2, rank == 1 ? 400U : 20U}, random.size(4, 40));
    checkConv(random, test, random.floats(test.image), random.size(1, 3), 1);
  }
}

TEST_CASE("Winograd convolution") {
  Random random(3);
  for (int round = 0; round < 40; ++round) {
    CAPTURE(round);
    const WindowCase test(random, {2, {3, 3}, 1, 1, round % 5 == 0 ? 70U : 24U},
                          random.size(8, 18));
    const Tensor image = random.floats(test.image);
    if (round % 4 == 0) image.elements<float>()[random.size(0, image.size() - 1)] = std::nanf("");
    checkConv(random, test, image, random.size(12, 30), 1);
  }
}

TEST_CASE("transposed convolution") {
  Random random(4);
  for (int round = 0; round < 150; ++round) {
    CAPTURE(round);
    const size_t groups = random.pick({1, 1, 2});
    WindowCase test(random, {random.size(1, 3), {1, 4}, 3, 2, 3}, groups * random.size(1, 6));
    if (round % 3 == 0) {
      test.window = {.strides = {test.kernel.begin(), test.kernel.end()},
                     .dilations = std::vector<int64_t>(test.kernel.size(), 1),
                     .pads = std::vector<int64_t>(2 * test.kernel.size())};
    }
    const Tensor image = random.floats(test.image);
    const Tensor weights = random.floats(test.weights(test.image.back(), random.size(1, 9)));
    const Tensor result =
        runInPieces(random, make<ops::ConvTranspose>({test.window, groups}), {image, weights})[0];

    std::vector<double> sums(result.size());
    forEachProduct(
        test, result.shape(), test.image, groups, [&](size_t pixel, size_t sum, size_t weight) {
          sums[sum] += double{image.elements<float>()[pixel]} * weights.elements<float>()[weight];
        });
    expectClose(result, sums, 1e-5);
  }
}

TEST_CASE("pooling") {
  Random random(5);
  for (int round = 0; round < 200; ++round) {
    CAPTURE(round);
    const auto pooling =
        random.pick({ops::Pooling::Max, ops::Pooling::Average, ops::Pooling::AverageWithPadding});
    const size_t channels = random.size(1, 37);
    const WindowCase test(random, {random.size(1, 3), {1, 3}, 3, 2, 5}, channels);
    const Tensor image = random.floats(test.image);
    const auto op =
        make<ops::Pool>({pooling, {test.kernel.begin(), test.kernel.end()}, test.window});
    const Tensor result = runInPieces(random, op, {image})[0];

    std::vector<double> largest(result.size(), -kInfinity);
    std::vector<double> sums(result.size());
    std::vector<double> counts(result.size());
    forEachProduct(test, test.image, result.shape(), channels,
                   [&](size_t at, size_t pixel, size_t /*tap*/) {
                     largest[at] = std::max<double>(largest[at], image.elements<float>()[pixel]);
                     sums[at] += image.elements<float>()[pixel];
                     ++counts[at];
                   });
    for (size_t at = 0; at < sums.size(); ++at) {
      sums[at] /= pooling == ops::Pooling::Average ? counts[at] : elementCount(test.kernel);
    }
    expectClose(result, pooling == ops::Pooling::Max ? largest : sums, 1e-6);
  }
}

}  // namespace
}  // namespace lanewise::testing
