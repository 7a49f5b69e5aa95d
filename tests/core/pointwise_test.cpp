#include "ops/pointwise.h"

#include <bit>
#include <cmath>
#include <limits>

#include "support.h"

namespace lanewise::testing {
namespace {

/// Floats of every exponent and sign, with the infinities, a NaN and both zeros.
std::vector<float> everyKindOfFloat() {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  std::vector<float> values{kInfinity, -kInfinity, std::nanf(""), -0.0F};
  for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 40009)
    values.push_back(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  return values;
}

void checkAccuracy(Function function, double (*exact)(double), double floor) {
  Random random(1);
  const std::vector<float> inputs = everyKindOfFloat();
  const Tensor result =
      runInPieces(random, ops::pointwise(function), {Tensor::vectorOf(inputs)})[0];
  for (size_t index = 0; index < inputs.size(); ++index) {
    const double got = result.elements<float>()[index];
    const double wanted = static_cast<float>(exact(inputs[index]));
    if (got == wanted || (std::isnan(got) && std::isnan(wanted))) continue;
    if (std::isinf(wanted) || !(std::abs(got - wanted) <= 5e-7 * std::abs(wanted) + floor)) {
      FAIL(std::string(traitsOf(function).name), "(", inputs[index], ") is ", got, " and not ",
           wanted);
    }
  }
}

TEST_CASE("vector maths is within a few units in the last place") {
  constexpr double kLeast = std::numeric_limits<float>::denorm_min();
  checkAccuracy(Function::Exp, [](double x) { return std::exp(x); }, kLeast);
  checkAccuracy(Function::Tanh, [](double x) { return std::tanh(x); }, kLeast);
  checkAccuracy(Function::Log, [](double x) { return std::log(x); }, 0);
  checkAccuracy(Function::Sin, [](double x) { return std::sin(x); }, 0);
  checkAccuracy(Function::Cos, [](double x) { return std::cos(x); }, 0);
  checkAccuracy(
      Function::Softplus, [](double x) { return x > 40 ? x : std::log1p(std::exp(x)); }, kLeast);
  checkAccuracy(Function::Erf, [](double x) { return std::erf(x); }, kLeast);
  checkAccuracy(
      Function::Sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); },
      std::numeric_limits<float>::min());
}

TEST_CASE("a chain broadcasts each of its operands") {
  Random random(2);
  for (int round = 0; round < 300; ++round) {
    CAPTURE(round);
    Shape full = random.shape(random.size(0, 3), 6);
    full.insert(random.size(0, full.size()), random.pick({1, 3, 17, 300, 2100}));
    const auto operand = [&] {
      Shape shape = full.slice(random.size(0, 1), full.size());
      for (size_t& length : shape) length = random.flip() ? length : 1;
      return random.floats(shape);
    };
    const std::vector<Tensor> inputs{operand(), operand(), operand()};
    const ops::Chain steps{
        {Function::Multiply}, {Function::Abs}, {.function = Function::Subtract, .swapped = true}};
    const Tensor result = runInPieces(random, make<ops::Pointwise>({steps}), inputs)[0];

    std::vector<double> expected(result.size());
    for (size_t index = 0; index < expected.size(); ++index) {
      const Shape at = coordinatesOf(index, result.shape());
      const auto value = [&](size_t input) {
        return inputs[input].elements<float>()[indexOf(at, inputs[input].shape())];
      };
      const float magnitude = std::abs(value(0) * value(1));
      expected[index] = value(2) - magnitude;
    }
    expectClose(result, expected, 0);
  }
}

}  // namespace
}  // namespace lanewise::testing
