#include "passes/match.h"

#include <cmath>

#include "ops/strided.h"

namespace lanewise::passes {
namespace {

/// The patterns have at most five factors. A bound keeps a long chain of products linear.
constexpr size_t kMaxProductDepth = 4;

void collectFactors(Product& product, Value* value, size_t depth) {
  const Node* multiply = nodeOf(value, Function::Multiply);
  const WithScalar multiple = withScalar(value, Function::Multiply);
  const WithScalar fraction = withScalar(value, Function::Divide);
  if (depth == kMaxProductDepth || (!multiply && !fraction.value)) {
    product.factors.push_back(value);
  } else if (multiple.value) {
    product.scale *= multiple.scalar;
    collectFactors(product, multiple.value, depth + 1);
  } else if (fraction.value) {
    product.scale /= fraction.scalar;
    collectFactors(product, fraction.value, depth + 1);
  } else {
    for (Value* factor : multiply->inputs) collectFactors(product, factor, depth + 1);
  }
}

}  // namespace

const ops::ChainStep* stepOf(const Value* value) {
  const auto* op = value ? value->producedBy<ops::Pointwise>() : nullptr;
  return op && op->steps.size() == 1 && value->info.dtype == DType::Float32 &&
                 value->producer->inputs[0]->info.dtype == DType::Float32
             ? op->steps.data()
             : nullptr;
}

const Node* nodeOf(const Value* value, Function function) {
  const ops::ChainStep* step = stepOf(value);
  return step && step->function == function ? value->producer : nullptr;
}

Value* argumentOf(const Value* value, Function function) {
  const Node* node = nodeOf(value, function);
  return node ? node->inputs[0] : nullptr;
}

std::optional<double> scalarBeside(const Value* constant, const Value* other) {
  const TensorInfo& info = constant->info;
  if (!constant->isConstant() || info.size() != 1 || info.rank() > other->info.rank()) return {};
  return info.numbers().value()[0];
}

WithScalar withScalar(const Value* value, Function function) {
  using enum Function;
  const Node* node = nodeOf(value, function);
  if (!node) return {};
  Value* first = node->inputs[0];
  Value* second = node->inputs[1];
  if (const auto scalar = scalarBeside(second, first)) return {first, *scalar};
  const bool commutes =
      function == Add || function == Multiply || function == Maximum || function == Minimum;
  if (const auto scalar = scalarBeside(first, second); scalar && commutes) return {second, *scalar};
  return {};
}

Value* offsetBy(const Value* value, double offset) {
  const WithScalar sum = withScalar(value, Function::Add);
  return sum.scalar == offset ? sum.value : nullptr;
}

Product::Product(Value* value) {
  if (value) collectFactors(*this, value, 0);
}

std::optional<Axes> orderOf(const Value* value) {
  const auto* transpose = value ? value->producedBy<ops::Transpose>() : nullptr;
  if (!transpose || !value->info.ranked) return std::nullopt;
  return transpose->sourceAxes(value->info.rank());
}

bool isAbout(double constant, double expected) {
  return std::abs(constant - expected) <= 1e-5 * std::abs(expected);
}

bool isPerChannel(const Value* list, const Value* x) {
  const TensorInfo& info = list->info;
  if (!info.isConcrete() || info.rank() > x->info.rank()) return false;
  return info.size() == 1 ||
         (info.dims.back() == info.size() && x->info.dims.back() == info.size());
}

bool mayBeBroadcast(const TensorInfo& from, const TensorInfo& to) {
  if (!from.ranked || !to.ranked) return true;
  const size_t added = to.rank() - from.rank();
  for (size_t axis = 0; axis < to.rank(); ++axis) {
    if (to.dims[axis] != 1 && (axis < added || from.dims[axis - added] == 1)) return true;
  }
  return false;
}

}  // namespace lanewise::passes
