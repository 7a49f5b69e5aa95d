#include <cmath>
#include <limits>

#include "ops/builder.h"
#include "passes/match.h"
#include "passes/passes.h"

namespace lanewise::passes {
namespace {

using enum Function;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Value* simplified(const ops::Builder& build, const Value* value) {
  if (const auto [x, exponent] = withScalar(value, Power); x) {
    if (exponent == 2) return build.apply(Square, x);
    if (exponent == 3) return build.combine(Multiply, build.apply(Square, x), x);
  }
  if (const Node* product = nodeOf(value, Multiply)) {
    if (product->inputs[0] == product->inputs[1]) return build.apply(Square, product->inputs[0]);
    if (const auto [x, factor] = withScalar(value, Multiply); x && factor == 1) return x;
  }
  if (const auto [x, low] = withScalar(value, Maximum); x && !std::isnan(low)) {
    return build.apply(Clamp, x, low, kInfinity);
  }
  if (const auto [x, high] = withScalar(value, Minimum); x && !std::isnan(high)) {
    if (Value* inner = argumentOf(x, Clamp); inner && stepOf(x)->beta == kInfinity) {
      return build.apply(Clamp, inner, stepOf(x)->alpha, high);
    }
    if (Value* inner = argumentOf(x, Relu)) return build.apply(Clamp, inner, 0, high);
    return build.apply(Clamp, x, -kInfinity, high);
  }
  return nullptr;
}

}  // namespace

void simplifyArithmetic(Graph& graph) {
  graph.rewriteValues([&](Node& node) { return simplified(ops::Builder(graph), node.outputs[0]); });
}

}  // namespace lanewise::passes
