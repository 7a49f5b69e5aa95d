#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "tensor/dtype.h"

namespace lanewise {

/// The functions that apply to each element on its own, in the order of `kFunctions`.
enum class Function : uint8_t {
  // clang-format off
  Abs, Negate, Sign, Square, Floor, Ceil, Round, Trunc,
  Sqrt, Rsqrt, Reciprocal, Exp, Expm1, Log, Log1p, Log2, Log10,
  Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Erf,
  Relu, Sigmoid, Softplus, Silu, HardSwish, Gelu, GeluTanh,
  LeakyRelu, Elu, HardSigmoid, Clamp, Affine,
  IsNan, IsInf, Not, Invert,
  Add, Subtract, Multiply, Divide, FloorDivide, Modulo, Remainder, Power, Atan2,
  Minimum, Maximum, PRelu, And, Or, Xor, ShiftLeft, ShiftRight,
  Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual,
  // clang-format on
};

/// A set of dtype kinds.
class Domain {
 public:
  template <class... Kinds>
  constexpr explicit Domain(Kinds... kinds) : bits_(((1U << std::to_underlying(kinds)) | ...)) {}

  constexpr bool holds(DTypeKind kind) const { return (bits_ >> std::to_underlying(kind)) & 1U; }

 private:
  uint8_t bits_;
};

struct FunctionTraits {
  std::string_view name;
  uint8_t arity;
  Domain domain;
  bool givesBool = false;
};

inline constexpr auto kFunctions = [] {
  using enum DTypeKind;
  constexpr Domain kFloats(Float);
  constexpr Domain kIntegers(Signed, Unsigned);
  constexpr Domain kBits(Bool, Signed, Unsigned);
  constexpr Domain kReals(Signed, Unsigned, Float);
  constexpr Domain kOrdered(Bool, Signed, Unsigned, Float);
  constexpr Domain kNumbers(Signed, Unsigned, Float, Complex);
  constexpr Domain kNumbersAndBool(Bool, Signed, Unsigned, Float, Complex);
  constexpr Domain kAll(Bool, Signed, Unsigned, Float, Complex, String);
  return std::to_array<FunctionTraits>({
      {"abs", 1, kNumbersAndBool},
      {"neg", 1, kNumbers},
      {"sign", 1, kReals},
      {"square", 1, kNumbers},
      {"floor", 1, kReals},
      {"ceil", 1, kReals},
      {"round", 1, kReals},  // ties go to even
      {"trunc", 1, kReals},
      {"sqrt", 1, kFloats},
      {"rsqrt", 1, kFloats},
      {"reciprocal", 1, kFloats},
      {"exp", 1, kFloats},
      {"expm1", 1, kFloats},
      {"log", 1, kFloats},
      {"log1p", 1, kFloats},
      {"log2", 1, kFloats},
      {"log10", 1, kFloats},
      {"sin", 1, kFloats},
      {"cos", 1, kFloats},
      {"tan", 1, kFloats},
      {"asin", 1, kFloats},
      {"acos", 1, kFloats},
      {"atan", 1, kFloats},
      {"sinh", 1, kFloats},
      {"cosh", 1, kFloats},
      {"tanh", 1, kFloats},
      {"asinh", 1, kFloats},
      {"acosh", 1, kFloats},
      {"atanh", 1, kFloats},
      {"erf", 1, kFloats},
      {"relu", 1, kReals},
      {"sigmoid", 1, kFloats},
      {"softplus", 1, kFloats},
      {"silu", 1, kFloats},
      {"hardSwish", 1, kFloats},
      {"gelu", 1, kFloats},
      {"geluTanh", 1, kFloats},
      {"leakyRelu", 1, kFloats},    // x < 0 ? alpha * x : x
      {"elu", 1, kFloats},          // x < 0 ? alpha * (exp(x) - 1) : x
      {"hardSigmoid", 1, kFloats},  // alpha * x + beta, clamped to [0, 1]
      {"clamp", 1, kFloats},        // x clamped to [alpha, beta]
      {"affine", 1, kFloats},       // alpha * x + beta
      {"isNaN", 1, kOrdered, true},
      {"isInf", 1, kOrdered, true},
      {"logicalNot", 1, kOrdered, true},
      {"bitwiseNot", 1, kIntegers},
      {"add", 2, kNumbersAndBool},
      {"sub", 2, kNumbers},
      {"mul", 2, kNumbersAndBool},
      {"div", 2, kNumbers},     // integers truncate, and give 0 for a zero divisor
      {"floorDiv", 2, kReals},  // likewise 0
      {"mod", 2, kReals},       // takes the sign of the divisor
      {"fmod", 2, kReals},      // takes the sign of the dividend
      {"pow", 2, kReals},
      {"atan2", 2, kFloats},
      {"minimum", 2, kOrdered},
      {"maximum", 2, kOrdered},
      {"prelu", 2, kReals},
      {"bitwiseAnd", 2, kBits},
      {"bitwiseOr", 2, kBits},
      {"bitwiseXor", 2, kBits},
      {"leftShift", 2, kIntegers},   // a count that is negative or too large shifts every bit out
      {"rightShift", 2, kIntegers},  // likewise; signed integers keep their sign
      {"equal", 2, kAll, true},
      {"notEqual", 2, kAll, true},
      {"less", 2, kOrdered, true},
      {"lessEqual", 2, kOrdered, true},
      {"greater", 2, kOrdered, true},
      {"greaterEqual", 2, kOrdered, true},
  });
}();
static_assert(kFunctions.size() == std::to_underlying(Function::GreaterEqual) + 1);

constexpr const FunctionTraits& traitsOf(Function function) {
  return kFunctions[std::to_underlying(function)];
}

}  // namespace lanewise
