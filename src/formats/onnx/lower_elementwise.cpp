#include <limits>

#include "base/error.h"
#include "formats/onnx/attributes.h"
#include "formats/onnx/lowerings.h"
#include "formats/onnx/tensor_proto.h"
#include "ops/bitcast.h"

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

Lowered lowerMean(const NodeContext& node) {
  return node.combine(Divide, node.combineAll(Add), node.variadicInputs().size());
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

Lowered lowerBitShift(const NodeContext& node) {
  const bool right = node.choice<bool>("direction", {"LEFT", "RIGHT"});
  return node[0].combine(right ? ShiftRight : ShiftLeft, node[1]);
}

Lowered lowerBitCast(const NodeContext& node) {
  const DType from = node[0].dtype();
  const DType to = toDType(node.integer("to"));
  if (bitsOf(from) != bitsOf(to)) {
    fail(ErrorCode::TypeMismatch, from, " and ", to, " do not have the same width");
  }
  if (bitsOf(to) < 8)
    fail(ErrorCode::Unsupported, "casting the bits of ", from, " is not supported");
  return node[0].then(make<ops::Bitcast>({to == DType::Bool ? DType::Uint8 : to})).cast(to);
}

Term castTo(const NodeContext& node, DType dtype) {
  if (node[0].dtype() == dtype) return node[0];
  const Narrowing narrowing{node.flag("saturate", true),
                            node.choice<PowerRounding>("round_mode", {"up", "down", "nearest"})};
  return node[0].then(make<ops::Cast>({dtype, isNarrow(dtype) ? narrowing : Narrowing()}));
}

Lowered lowerCast(const NodeContext& node) {
  if (node.opset >= 6) return castTo(node, toDType(node.integer("to")));
  // The first version names the type, and these are in the order of their numbers.
  return castTo(
      node, toDType(node.choiceIndex(
                "to", {"UNDEFINED", "FLOAT", "UINT8", "INT8", "UINT16", "INT16", "INT32", "INT64",
                       "STRING", "BOOL", "FLOAT16", "DOUBLE", "UINT32", "UINT64"})));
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
    {"BitCast", lowerBitCast},
    {"BitShift", lowerBitShift},
    {"BitwiseAnd", binary<And>},
    {"BitwiseNot", unary<Invert>},
    {"BitwiseOr", binary<Or>},
    {"BitwiseXor", binary<Xor>},
    {"Cast", lowerCast},
    {"CastLike", [](const NodeContext& node) -> Lowered { return castTo(node, node[1].dtype()); }},
    {"Ceil", unary<Ceil>},
    {"Clip", lowerClip},
    {"Cos", unary<Cos>},
    {"Cosh", unary<Cosh>},
    {"Div", binary<Divide>},
    {"Equal", binary<Equal>},
    {"Erf", unary<Erf>},
    {"Exp", unary<Exp>},
    {"Floor", unary<Floor>},
    {"Greater", binary<Greater>},
    {"GreaterOrEqual", binary<GreaterEqual>},
    {"Identity", [](const NodeContext& node) -> Lowered { return node.input(0); }},
    {"IsInf", lowerIsInf},
    {"IsNaN", unary<IsNan>},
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
    {"Pow", lowerPow},
    {"Reciprocal", unary<Reciprocal>},
    {"Round", unary<Round>},
    {"Sign", unary<Sign>},
    {"Sin", unary<Sin>},
    {"Sinh", unary<Sinh>},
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
