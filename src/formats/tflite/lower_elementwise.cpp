#include "formats/tflite/lowerings.h"
#include "ops/bitcast.h"

namespace lanewise::tflite {
namespace {

using enum Function;

template <Function F>
Lowered binary(const NodeContext& node) {
  return node[0].combine(F, node[1]);
}

/// `Options` reads the operator's own member of the union.
template <Function F, auto Options>
Lowered activatedBinary(const NodeContext& node) {
  return node.activate(node[0].combine(F, node[1]), (node.op.*Options)());
}

template <schema::Activation A>
Lowered activation(const NodeContext& node) {
  return node.activate(node[0], A);
}

Lowered lowerGelu(const NodeContext& node) {
  const auto* options = node.op.options_as_Gelu();
  return node[0].apply(options && options->approximate() ? GeluTanh : Gelu);
}

Lowered lowerLeakyRelu(const NodeContext& node) {
  return node[0].apply(LeakyRelu, node.require(node.op.options_as_LeakyRelu()).alpha());
}

/// Rounds to a grid over the stated range, shifted so that zero lies on it.
Lowered lowerFakeQuant(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_FakeQuant());
  const float steps =
      std::exp2(static_cast<float>(options.num_bits())) - (options.narrow_range() ? 2.0F : 1.0F);
  const float scale = (options.max() - options.min()) / steps;
  const float zero = std::round(std::fmin(std::fmax(-options.min() / scale, 0.0F), steps));
  const float lowest = -zero * scale;
  const Term level = ((node[0] - lowest) * (1 / scale) + 0.5).apply(Floor).max(0).min(steps);
  return level * scale + lowest;
}

Lowered lowerBucketize(const NodeContext& node) {
  const auto& listed = node.require(node.require(node.op.options_as_Bucketize()).boundaries());
  const Term bounds = node.term(
      node.graph.constant(Tensor::copyOf(DType::Float32, {listed.size()}, listed.data())));
  const Term x = node[0].widened().unsqueeze({-1});
  return (!(x < bounds.cast(x.dtype()))).cast(DType::Int32).sum({-1}, false);
}

template <int64_t Part>
Lowered complexPart(const NodeContext& node) {
  const DType real = node[0].dtype() == DType::Complex128 ? DType::Float64 : DType::Float32;
  return node[0].then(make<ops::Bitcast>({real})).at(-1, Part);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"ABS", unary<Abs>},
    {"ADD", activatedBinary<Add, &schema::Operator::options_as_Add>},
    {"ADD_N", variadic<Add>},
    {"ATAN2", binary<Atan2>},
    {"BITWISE_XOR", binary<Xor>},
    {"BUCKETIZE", lowerBucketize},
    {"CEIL", unary<Ceil>},
    {"COMPLEX_ABS",
     [](const NodeContext& node) -> Lowered { return node.asOutput(node[0].apply(Abs)); }},
    {"COS", unary<Cos>},
    // The importer has dequantised the integers, which leaves float16.
    {"DEQUANTIZE", [](const NodeContext& node) -> Lowered { return node.asOutput(node[0]); }},
    {"DIV", activatedBinary<Divide, &schema::Operator::options_as_Div>},
    {"ELU", [](const NodeContext& node) -> Lowered { return node[0].apply(Elu, 1); }},
    {"EQUAL", binary<Equal>},
    {"EXP", unary<Exp>},
    {"FAKE_QUANT", lowerFakeQuant},
    {"FLOOR", unary<Floor>},
    {"FLOOR_DIV", binary<FloorDivide>},
    {"FLOOR_MOD", binary<Modulo>},
    {"GELU", lowerGelu},
    {"GREATER", binary<Greater>},
    {"GREATER_EQUAL", binary<GreaterEqual>},
    {"HARD_SWISH", unary<HardSwish>},
    {"IMAG", complexPart<1>},
    {"LEAKY_RELU", lowerLeakyRelu},
    {"LESS", binary<Less>},
    {"LESS_EQUAL", binary<LessEqual>},
    {"LOG", unary<Log>},
    {"LOGICAL_AND", binary<And>},
    {"LOGICAL_NOT", unary<Not>},
    {"LOGICAL_OR", binary<Or>},
    {"LOGISTIC", unary<Sigmoid>},
    {"MAXIMUM", binary<Maximum>},
    {"MINIMUM", binary<Minimum>},
    {"MUL", activatedBinary<Multiply, &schema::Operator::options_as_Mul>},
    {"NEG", unary<Negate>},
    {"NOT_EQUAL", binary<NotEqual>},
    {"POW", binary<Power>},
    {"PRELU", binary<PRelu>},
    {"QUANTIZE", [](const NodeContext& node) -> Lowered { return node[0]; }},
    {"REAL", complexPart<0>},
    {"RELU", unary<Relu>},
    {"RELU6", activation<schema::Activation::Relu6>},
    {"RELU_0_TO_1", [](const NodeContext& node) -> Lowered { return node[0].max(0).min(1); }},
    {"RELU_N1_TO_1", activation<schema::Activation::ReluMinus1To1>},
    {"RIGHT_SHIFT", binary<ShiftRight>},
    {"ROUND", unary<Round>},
    {"RSQRT", unary<Rsqrt>},
    {"SIGN", unary<Sign>},
    {"SIN", unary<Sin>},
    {"SQRT", unary<Sqrt>},
    {"SQUARE", unary<Square>},
    {"SQUARED_DIFFERENCE",
     [](const NodeContext& node) -> Lowered { return (node[0] - node[1]).apply(Square); }},
    {"STABLEHLO_ADD", binary<Add>},
    {"STABLEHLO_AND", binary<And>},
    {"STABLEHLO_MAXIMUM", binary<Maximum>},
    {"STABLEHLO_MINIMUM", binary<Minimum>},
    {"STABLEHLO_MULTIPLY", binary<Multiply>},
    {"STABLEHLO_SHIFT_LEFT", binary<ShiftLeft>},
    {"SUB", activatedBinary<Subtract, &schema::Operator::options_as_Sub>},
    {"TANH", unary<Tanh>},
});

}  // namespace

std::span<const Lowering> elementwiseLowerings() { return kLowerings; }

}  // namespace lanewise::tflite
