#include <cmath>
#include <numeric>

#include "ops/normalize.h"
#include "ops/reduce.h"
#include "ops/resize.h"
#include "support.h"

// The operators that work on each line along one axis.
namespace lanewise::testing {
namespace {

using Numbers = std::vector<double>;

Numbers mapLines(const Tensor& tensor, size_t axis, const std::function<Numbers(Numbers)>& map) {
  const auto [outer, length, inner] = splitAt(tensor.shape(), axis);
  Numbers results;
  for (size_t index = 0; index < outer * inner; ++index) {
    Numbers line(length);
    for (size_t at = 0; at < length; ++at) {
      line[at] = tensor.elements<float>()[(index / inner * length + at) * inner + index % inner];
    }
    line = map(line);
    results.resize(outer * line.size() * inner);
    for (size_t at = 0; at < line.size(); ++at)
      results[(index / inner * line.size() + at) * inner + index % inner] = line[at];
  }
  return results;
}

double sumOf(const Numbers& line) { return std::accumulate(line.begin(), line.end(), 0.0); }

void forRandomAxes(uint32_t seed,
                   const std::function<void(Random&, const Tensor&, size_t)>& check) {
  Random random(seed);
  for (int round = 0; round < 150; ++round) {
    CAPTURE(round);
    const size_t rank = random.size(1, 3);
    check(random, random.floats(random.shape(rank, random.pick<size_t>({5, 70 / rank}))),
          random.size(0, rank - 1));
  }
}

TEST_CASE("softmax") {
  forRandomAxes(1, [](Random& random, const Tensor& x, size_t axis) {
    for (float& value : x.elements<float>()) value = 500 + 8 * value;
    const bool logarithm = random.flip();
    const auto naive = [&](Numbers line) {
      for (double& value : line) value = std::exp(value);
      const double total = sumOf(line);
      for (double& value : line) value = logarithm ? std::log(value / total) : value / total;
      return line;
    };
    expectClose(runInPieces(random, make<ops::Softmax>({axis, logarithm}), {x})[0],
                mapLines(x, axis, naive), 1e-5);
  });
}

TEST_CASE("layer norm") {
  forRandomAxes(2, [](Random& random, const Tensor& x, size_t /*axis*/) {
    const auto naive = [](Numbers line) {
      const double mean = sumOf(line) / line.size();
      double variance = 0;
      for (const double value : line) variance += (value - mean) * (value - mean) / line.size();
      for (double& value : line) value = (value - mean) / std::sqrt(variance + 0.01);
      return line;
    };
    expectClose(runInPieces(random, make<ops::LayerNorm>({-1, 0.01}), {x})[0],
                mapLines(x, x.shape().size() - 1, naive), 1e-5);
  });
}

TEST_CASE("sum and maximum") {
  forRandomAxes(3, [](Random& random, const Tensor& x, size_t axis) {
    for (float& value : x.elements<float>()) value -= 1;
    const auto reduced = [&](ops::Reduction reduction) {
      return runInPieces(random, make<ops::Reduce>({reduction}),
                         {x, Tensor::vectorOf(std::array<int64_t, 1>{axis})})[0];
    };
    const auto sum = [](const Numbers& line) { return Numbers{sumOf(line)}; };
    const auto largest = [](const Numbers& line) { return Numbers{std::ranges::max(line)}; };
    expectClose(reduced(ops::Reduction::Sum), mapLines(x, axis, sum), 1e-6);
    expectClose(reduced(ops::Reduction::Max), mapLines(x, axis, largest), 0);
  });
}

TEST_CASE("linear resize") {
  forRandomAxes(4, [](Random& random, const Tensor& x, size_t axis) {
    const int64_t length = random.size(1, 40);
    const auto naive = [&](const Numbers& line) {
      Numbers result(length);
      for (size_t at = 0; at < result.size(); ++at) {
        const double place =
            std::clamp((at + 0.5) * line.size() / length - 0.5, 0.0, line.size() - 1.0);
        result[at] =
            std::lerp(line[std::floor(place)], line[std::ceil(place)], place - std::floor(place));
      }
      return result;
    };
    const auto op = make<ops::Resize>(
        {.sampling = {ops::Interpolation::Linear}, .axes = std::vector<int64_t>{axis}});
    const Tensor none(DType::Float32, {0});
    expectClose(runInPieces(random, op, {x, none, none, Tensor::vectorOf({&length, 1})})[0],
                mapLines(x, axis, naive), 1e-5);
  });
}

}  // namespace
}  // namespace lanewise::testing
