#include "formats/tflite/node_context.h"
#include "ops/matmul.h"
#include "ops/normalize.h"

namespace lanewise::tflite {
namespace {

using enum Function;
using ops::Reduction;

template <Function F>
Lowered binary(const NodeContext& node) {
  return node.combine(F, node.input(0), node.input(1));
}

/// `Options` reads the operator's own member of the union.
template <Function F, auto Options>
Lowered activatedBinary(const NodeContext& node) {
  const schema::ArithmeticOptions* options = (node.op.*Options)();
  return node.activate(binary<F>(node)[0],
                       options ? options->activation() : schema::Activation::None);
}

template <schema::Activation A>
Lowered activation(const NodeContext& node) {
  return node.activate(node.input(0), A);
}

Lowered lowerGelu(const NodeContext& node) {
  const auto* options = node.op.options_as_Gelu();
  return node.apply(options && options->approximate() ? GeluTanh : Gelu, node.input(0));
}

Lowered lowerCast(const NodeContext& node) { return node.cast(node.input(0), node.outputType); }

template <Reduction R, bool Mean = false>
Lowered reduce(const NodeContext& node) {
  const auto* options = node.op.options_as_Reducer();
  Value* axes = node.input(1);
  // TFLite allows an axis to be listed twice.
  if (const auto listed = axes->info.integers(); listed && node.rankOf(0) > 0) {
    std::set<int64_t> distinct;
    for (const int64_t axis : *listed) distinct.insert(resolveAxis(axis, node.rankOf(0)));
    axes = node.integers({distinct.begin(), distinct.end()});
  }
  return node.add<ops::Reduce>({R, Mean, options && options->keep_dims()},
                               {node.input(0), node.rankOf(0) > 0 ? axes : nullptr});
}

Lowered lowerSoftmax(const NodeContext& node) {
  const double beta = node.require(node.op.options_as_Softmax()).beta();
  Value* x = node.input(0);
  return node.add<ops::Softmax>({}, {beta == 1 ? x : node.combine(Multiply, x, beta)});
}

Lowered lowerFullyConnected(const NodeContext& node) {
  const auto* options = node.op.options_as_FullyConnected();
  if (options && options->weights_format() != 0) {
    fail(ErrorCode::Unsupported, "shuffled weights are not supported");
  }
  Value* x = node.input(0);
  Value* weights = node.input(1);
  if (!options || !options->keep_num_dims()) {
    x = node.reshape(
        x, node.concat({node.integers({-1}), node.slice(node.shapeOf(weights), 1, 2)}, 0));
  }
  Value* product = node.add<ops::MatMul>({x, node.transpose(weights, {1, 0})});
  return node.activate(node.addBias(product, node.optionalInput(2)),
                       options ? options->activation() : schema::Activation::None);
}

Lowered lowerBatchMatMul(const NodeContext& node) {
  const auto* options = node.op.options_as_BatchMatMul();
  const auto operand = [&](size_t index, bool adjoint) {
    if (!adjoint || node.rankOf(index) < 2) return node.input(index);
    Axes order = allAxes(node.rankOf(index));
    std::swap(order.back(), order[order.size() - 2]);
    return node.transpose(node.input(index), order);
  };
  return node.add<ops::MatMul>(
      {operand(0, options && options->adj_x()), operand(1, options && options->adj_y())});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"ABS", unary<Abs>},
    {"ADD", activatedBinary<Add, &schema::Operator::options_as_Add>},
    {"BATCH_MATMUL", lowerBatchMatMul},
    {"CAST", lowerCast},
    // Quantised tensors are refused before this, which leaves float16.
    {"DEQUANTIZE", lowerCast},
    {"DIV", activatedBinary<Divide, &schema::Operator::options_as_Div>},
    {"ELU", [](const NodeContext& node) -> Lowered { return node.apply(Elu, node.input(0), 1); }},
    {"EXP", unary<Exp>},
    {"FULLY_CONNECTED", lowerFullyConnected},
    {"GELU", lowerGelu},
    {"HARD_SWISH", unary<HardSwish>},
    {"LEAKY_RELU",
     [](const NodeContext& node) -> Lowered {
       return node.apply(LeakyRelu, node.input(0),
                         node.require(node.op.options_as_LeakyRelu()).alpha());
     }},
    {"LOG", unary<Log>},
    {"LOGISTIC", unary<Sigmoid>},
    {"MAXIMUM", binary<Maximum>},
    {"MEAN", reduce<Reduction::Sum, true>},
    {"MINIMUM", binary<Minimum>},
    {"MUL", activatedBinary<Multiply, &schema::Operator::options_as_Mul>},
    {"NEG", unary<Negate>},
    {"POW", binary<Power>},
    {"PRELU", binary<PRelu>},
    {"REDUCE_MAX", reduce<Reduction::Max>},
    {"REDUCE_MIN", reduce<Reduction::Min>},
    {"REDUCE_PROD", reduce<Reduction::Product>},
    {"RELU", unary<Relu>},
    {"RELU6", activation<schema::Activation::Relu6>},
    {"RELU_N1_TO_1", activation<schema::Activation::ReluMinus1To1>},
    {"RSQRT", unary<Rsqrt>},
    {"SOFTMAX", lowerSoftmax},
    {"SQRT", unary<Sqrt>},
    {"SQUARE", unary<Square>},
    {"SQUARED_DIFFERENCE",
     [](const NodeContext& node) -> Lowered {
       return node.apply(Square, binary<Subtract>(node)[0]);
     }},
    {"SUB", activatedBinary<Subtract, &schema::Operator::options_as_Sub>},
    {"SUM", reduce<Reduction::Sum>},
    {"TANH", unary<Tanh>},
});

}  // namespace

std::span<const Lowering> arithmeticLowerings() { return kLowerings; }

}  // namespace lanewise::tflite
