#include <limits>

#include "base/error.h"
#include "formats/onnx/lowerings.h"
#include "formats/onnx/tensor_proto.h"

namespace lanewise::onnx {
namespace {

using enum Function;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Lowered lowerBinary(const NodeContext& node, Function function, Value* a, Value* b) {
  // Before operator set 7, `axis` says where the second operand's axes start.
  if (node.flag("broadcast") && node.find("axis")) {
    const size_t end = resolveAxis(node.integer("axis"), node.rankOf(0)) + node.rankOf(1);
    NodeContext::Integers added;
    for (size_t axis = end; axis < node.rankOf(0); ++axis)
      added.push_back(-1 - int64_t{added.size()});
    b = node.unsqueeze(b, added);
  }
  return node.combine(function, a, b);
}

template <Function F>
Lowered binary(const NodeContext& node) {
  return lowerBinary(node, F, node.input(0), node.input(1));
}

Value* fold(const NodeContext& node, Function function) {
  Value* result = nullptr;
  for (Value* next : node.variadicInputs())
    result = result ? node.combine(function, result, next) : next;
  return result;
}

template <Function F>
Lowered variadic(const NodeContext& node) {
  return fold(node, F);
}

Lowered lowerMean(const NodeContext& node) {
  return node.combine(Divide, fold(node, Add), node.variadicInputs().size());
}

Lowered lowerPow(const NodeContext& node) {
  const DType base = node.input(0)->info.dtype;
  const DType exponent = node.input(1)->info.dtype;
  DType common = base;
  if (isInteger(base) && exponent != base)
    common = isFloat(exponent) ? DType::Float64 : DType::Int64;
  if (isFloat(base) && exponent != base) common = hubOf(base);
  return node.cast(lowerBinary(node, Power, node.cast(node.input(0), common),
                               node.cast(node.input(1), common))[0],
                   base);
}

Lowered lowerMod(const NodeContext& node) {
  return node.combine(node.flag("fmod") ? Remainder : Modulo, node.input(0), node.input(1));
}

Lowered lowerPRelu(const NodeContext& node) {
  Value* slope = node.input(1);
  if (node.opset < 7 && node.rankOf(1) == 1) slope = node.alongChannels(slope, node.rankOf(0));
  return node.combine(PRelu, node.input(0), slope);
}

Lowered lowerClip(const NodeContext& node) {
  Value* x = node.input(0);
  if (node.opset < 11) {
    constexpr double kLargest = std::numeric_limits<float>::max();
    return node.apply(Clamp, x, node.real("min", -kLargest), node.real("max", kLargest));
  }
  for (const auto& [index, function] : {std::pair{1U, Maximum}, std::pair{2U, Minimum}}) {
    Value* bound = node.optionalInput(index);
    if (bound) x = node.combine(function, x, node.reshape(bound, node.integers({})));
  }
  return x;
}

Lowered lowerIsInf(const NodeContext& node) {
  Value* x = node.input(0);
  const bool positive = node.flag("detect_positive", true);
  const bool negative = node.flag("detect_negative", true);
  if (positive && negative) return node.apply(IsInf, x);
  if (!positive && !negative) return node.combine(Greater, x, kInfinity);
  return node.combine(Equal, x, positive ? kInfinity : -kInfinity);
}

Lowered lowerEqual(const NodeContext& node) {
  if (node.input(0)->info.dtype == DType::String) {
    fail(ErrorCode::Unsupported, "comparing strings is not supported");
  }
  return binary<Equal>(node);
}

Lowered lowerDropout(const NodeContext& node) {
  Value* x = node.input(0);
  const Value* training = node.optionalInput(2);
  if (training && training->info.numbers() != std::vector<double>{0}) {
    fail(ErrorCode::Unsupported, "training mode is not supported");
  }
  if (!node.wantsOutput(1)) return x;
  Value* one = node.graph.scalar(1, node.opset < 10 ? x->info.dtype : DType::Bool);
  return Values{x, node.fill(one, node.shapeOf(x))};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"Abs", unary<Abs>},
    {"Acos", unary<Acos>},
    {"Acosh", unary<Acosh>},
    {"Add", binary<Add>},
    {"And", binary<And>},
    {"Asin", unary<Asin>},
    {"Asinh", unary<Asinh>},
    {"Atan", unary<Atan>},
    {"Atanh", unary<Atanh>},
    {"BitwiseAnd", binary<And>},
    {"BitwiseNot", unary<Invert>},
    {"BitwiseOr", binary<Or>},
    {"BitwiseXor", binary<Xor>},
    {"Cast",
     [](const NodeContext& node) -> Lowered {
       return node.cast(node.input(0), toDType(node.integer("to")));
     }},
    {"CastLike",
     [](const NodeContext& node) -> Lowered {
       return node.cast(node.input(0), node.input(1)->info.dtype);
     }},
    {"Ceil", unary<Ceil>},
    {"Clip", lowerClip},
    {"Cos", unary<Cos>},
    {"Cosh", unary<Cosh>},
    {"Div", binary<Divide>},
    {"Dropout", lowerDropout},
    {"Elu",
     [](const NodeContext& node) -> Lowered {
       return node.apply(Elu, node.input(0), node.real("alpha", 1));
     }},
    {"Equal", lowerEqual},
    {"Erf", unary<Erf>},
    {"Exp", unary<Exp>},
    {"Floor", unary<Floor>},
    {"Gelu",
     [](const NodeContext& node) -> Lowered {
       const bool approximate = node.choice<bool>("approximate", {"none", "tanh"});
       return node.apply(approximate ? GeluTanh : Gelu, node.input(0));
     }},
    {"Greater", binary<Greater>},
    {"GreaterOrEqual", binary<GreaterEqual>},
    {"HardSigmoid",
     [](const NodeContext& node) -> Lowered {
       return node.apply(HardSigmoid, node.input(0), node.real("alpha", 0.2F),
                         node.real("beta", 0.5));
     }},
    {"HardSwish", unary<HardSwish>},
    {"Identity", [](const NodeContext& node) -> Lowered { return node.input(0); }},
    {"IsInf", lowerIsInf},
    {"IsNaN", unary<IsNan>},
    {"LeakyRelu",
     [](const NodeContext& node) -> Lowered {
       return node.apply(LeakyRelu, node.input(0), node.real("alpha", 0.01F));
     }},
    {"Less", binary<Less>},
    {"LessOrEqual", binary<LessEqual>},
    {"Log", unary<Log>},
    {"Max", variadic<Maximum>},
    {"Mean", lowerMean},
    {"Min", variadic<Minimum>},
    {"Mod", lowerMod},
    {"Mul", binary<Multiply>},
    {"Neg", unary<Negate>},
    {"Not", unary<Not>},
    {"Or", binary<Or>},
    {"PRelu", lowerPRelu},
    {"Pow", lowerPow},
    {"Reciprocal", unary<Reciprocal>},
    {"Relu", unary<Relu>},
    {"Round", unary<Round>},
    {"Sigmoid", unary<Sigmoid>},
    {"Sign", unary<Sign>},
    {"Sin", unary<Sin>},
    {"Sinh", unary<Sinh>},
    {"Softplus", unary<Softplus>},
    {"Sqrt", unary<Sqrt>},
    {"Sub", binary<Subtract>},
    {"Sum", variadic<Add>},
    {"Tan", unary<Tan>},
    {"Tanh", unary<Tanh>},
    {"Where",
     [](const NodeContext& node) -> Lowered {
       return node.add<ops::Where>({node.input(0), node.input(1), node.input(2)});
     }},
    {"Xor", binary<Xor>},
});

}  // namespace

std::span<const Lowering> elementwiseLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
