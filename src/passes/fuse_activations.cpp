#include <numbers>

#include "passes/match.h"
#include "passes/passes.h"

// Each of these activations is `x` times a gate of `x`, times a number.
namespace lanewise::passes {
namespace {

using enum Function;

/// Whether `value` is `scale * x`.
bool isMultiple(Value* value, double scale, Value* x) {
  const Product product(value);
  const Product base(x);
  return product.factors == base.factors && isAbout(product.scale, scale * base.scale);
}

/// The power of `x` that the factors multiply to, or zero if anything else is among them.
size_t powerOf(const Values& factors, const Value* x) {
  size_t power = 0;
  for (const Value* factor : factors) {
    if (factor != x && argumentOf(factor, Square) != x) return 0;
    power += factor == x ? 1 : 2;
  }
  return power;
}

/// Whether `value` is sqrt(2 / pi) * (x + 0.044715 * x^3), or that with `x` factored out.
bool isGeluCubic(Value* value, const Value* x) {
  const auto isTerm = [x](Value* term, size_t power) {
    const Product product(term);
    return isAbout(product.scale, 0.044715) && powerOf(product.factors, x) == power;
  };
  const Product product(value);
  if (!isAbout(product.scale, std::numbers::sqrt2 * std::numbers::inv_sqrtpi)) return false;
  const Values& factors = product.factors;
  if (factors.size() == 2) {
    return std::ranges::contains(factors, x) &&
           isTerm(offsetBy(factors[factors[0] == x ? 1 : 0], 1), 2);
  }
  const Node* sum = factors.size() == 1 ? nodeOf(factors[0], Add) : nullptr;
  return sum && std::ranges::contains(sum->inputs, x) &&
         isTerm(sum->inputs[sum->inputs[0] == x ? 1 : 0], 3);
}

std::optional<Function> activationOf(double scale, Value* x, const Value* gate) {
  if (scale == 1 && argumentOf(gate, Sigmoid) == x) return Silu;
  if (scale == 1 && argumentOf(gate, HardSigmoid) == x && isAbout(stepOf(gate)->alpha, 1.0 / 6) &&
      stepOf(gate)->beta == 0.5) {
    return HardSwish;
  }
  if (isAbout(scale, 1.0 / 6) && offsetBy(argumentOf(gate, Clamp), 3) == x &&
      stepOf(gate)->alpha == 0 && stepOf(gate)->beta == 6) {
    return HardSwish;
  }
  if (scale != 0.5) return std::nullopt;
  const Value* curve = offsetBy(gate, 1);
  if (isMultiple(argumentOf(curve, Erf), 1 / std::numbers::sqrt2, x)) return Gelu;
  if (isGeluCubic(argumentOf(curve, Tanh), x)) return GeluTanh;
  return std::nullopt;
}

}  // namespace

void fuseActivations(Graph& graph) {
  graph.rewriteValues([&](Node& node) -> Value* {
    const Product product(node.outputs[0]);
    if (product.factors.size() != 2) return nullptr;
    for (const size_t first : {0, 1}) {
      Value* x = product.factors[first];
      if (const auto activation = activationOf(product.scale, x, product.factors[1 - first])) {
        return graph.add(ops::pointwise(*activation), {x});
      }
    }
    return nullptr;
  });
}

}  // namespace lanewise::passes
