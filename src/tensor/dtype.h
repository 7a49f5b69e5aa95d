#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace lanewise {

/// The order is shared with the TypeScript table in `web/dtype.ts`.
enum class DType : uint8_t {
  Bool,
  Int8,
  Uint8,
  Int16,
  Uint16,
  Int32,
  Uint32,
  Int64,
  Uint64,
  Float16,
  BFloat16,
  Float32,
  Float64,
  Complex64,
  Complex128,
  String,
  // ONNX's narrow types: see `tensor/narrow.h`.
  Float8E4M3Fn,
  Float8E4M3Fnuz,
  Float8E5M2,
  Float8E5M2Fnuz,
  Float8E8M0,
  Float4E2M1,
  Int4,
  Uint4,
  Int2,
  Uint2,
};

enum class DTypeKind : uint8_t { Bool, Signed, Unsigned, Float, Complex, String };

/// A string element. The bytes belong to the tensor's storage, and all zeros is the empty string,
/// so operators move strings as they move any other element.
struct StringHandle {
  const char* data;
  size_t size;

  std::string_view view() const { return {data, size}; }
};

struct DTypeTraits {
  std::string_view name;
  size_t size;
  DTypeKind kind;
  /// The type that arithmetic runs in. It holds every value exactly.
  DType hub;
  /// Of one value, which may be fewer than its element has.
  size_t bits = 8 * size;
};

inline constexpr std::array<DTypeTraits, 26> kDTypes{{
    {"bool", 1, DTypeKind::Bool, DType::Int32},
    {"int8", 1, DTypeKind::Signed, DType::Int32},
    {"uint8", 1, DTypeKind::Unsigned, DType::Int32},
    {"int16", 2, DTypeKind::Signed, DType::Int32},
    {"uint16", 2, DTypeKind::Unsigned, DType::Int32},
    {"int32", 4, DTypeKind::Signed, DType::Int32},
    {"uint32", 4, DTypeKind::Unsigned, DType::Int64},
    {"int64", 8, DTypeKind::Signed, DType::Int64},
    {"uint64", 8, DTypeKind::Unsigned, DType::Uint64},
    {"float16", 2, DTypeKind::Float, DType::Float32},
    {"bfloat16", 2, DTypeKind::Float, DType::Float32},
    {"float32", 4, DTypeKind::Float, DType::Float32},
    {"float64", 8, DTypeKind::Float, DType::Float64},
    {"complex64", 8, DTypeKind::Complex, DType::Complex128},
    {"complex128", 16, DTypeKind::Complex, DType::Complex128},
    {"string", sizeof(StringHandle), DTypeKind::String, DType::String},
    {"float8e4m3fn", 1, DTypeKind::Float, DType::Float32},
    {"float8e4m3fnuz", 1, DTypeKind::Float, DType::Float32},
    {"float8e5m2", 1, DTypeKind::Float, DType::Float32},
    {"float8e5m2fnuz", 1, DTypeKind::Float, DType::Float32},
    {"float8e8m0", 1, DTypeKind::Float, DType::Float32},
    {"float4e2m1", 1, DTypeKind::Float, DType::Float32, 4},
    {"int4", 1, DTypeKind::Signed, DType::Int32, 4},
    {"uint4", 1, DTypeKind::Unsigned, DType::Int32, 4},
    {"int2", 1, DTypeKind::Signed, DType::Int32, 2},
    {"uint2", 1, DTypeKind::Unsigned, DType::Int32, 2},
}};

constexpr const DTypeTraits& traitsOf(DType dtype) { return kDTypes[std::to_underlying(dtype)]; }
constexpr size_t sizeOf(DType dtype) { return traitsOf(dtype).size; }
constexpr size_t bitsOf(DType dtype) { return traitsOf(dtype).bits; }
constexpr bool isNarrow(DType dtype) { return dtype > DType::String; }
constexpr DTypeKind kindOf(DType dtype) { return traitsOf(dtype).kind; }
constexpr DType hubOf(DType dtype) { return traitsOf(dtype).hub; }
constexpr bool isFloat(DType dtype) { return kindOf(dtype) == DTypeKind::Float; }
constexpr bool isInteger(DType dtype) {
  return kindOf(dtype) == DTypeKind::Signed || kindOf(dtype) == DTypeKind::Unsigned;
}
/// Bool, an integer or a float: the types with an order.
constexpr bool isReal(DType dtype) { return kindOf(dtype) <= DTypeKind::Float; }

inline void appendTo(std::string& text, DType dtype) { text += traitsOf(dtype).name; }

/// Calls `visitor.operator()<T>()` with the C++ type of the hub of a real dtype.
decltype(auto) visitRealHub(DType dtype, const auto& visitor) {
  switch (hubOf(dtype)) {
    case DType::Int32: return visitor.template operator()<int32_t>();
    case DType::Int64: return visitor.template operator()<int64_t>();
    case DType::Uint64: return visitor.template operator()<uint64_t>();
    case DType::Float64: return visitor.template operator()<double>();
    default: return visitor.template operator()<float>();
  }
}

}  // namespace lanewise
