#include "kernels/convert.h"

#include <algorithm>
#include <array>
#include <bit>
#include <complex>
#include <cstring>
#include <limits>
#include <span>

#include "simd/integer.h"
#include "tensor/half.h"

namespace lanewise::kernels {
namespace {

using Complex = std::complex<double>;
using Converter = void (*)(const void* source, void* target, size_t count);

template <class T>
concept Half = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;

/// Marks an inexact result in its last bit, so that rounding it again gives the nearest value.
float roundToOdd(double value) {
  const auto nearest = static_cast<float>(value);
  if (nearest == value || std::isnan(value)) return nearest;
  const auto towardZero =
      std::bit_cast<uint32_t>(nearest) - (std::fabs(nearest) > std::fabs(value) ? 1U : 0U);
  return std::bit_cast<float>(towardZero | 1U);
}

template <class To, class From>
To truncate(From value) {
  // Negative values wrap into uint64, as they do into the narrower unsigned types.
  if constexpr (std::is_unsigned_v<To>) {
    if (value < 0) return static_cast<To>(truncate<int64_t>(value));
  }
  using Limits = std::numeric_limits<To>;
  if (std::isnan(value)) return 0;
  if (value >= static_cast<From>(Limits::max())) return Limits::max();
  return value <= static_cast<From>(Limits::min()) ? Limits::min() : static_cast<To>(value);
}

template <class To, class From>
To convertOne(From value) {
  if constexpr (Half<From>) {
    return value.toFloat();
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != From{};
  } else if constexpr (requires { value.real() + To{}.real(); }) {
    return To(value);
  } else if constexpr (requires { value.real(); }) {
    return convertOne<To>(value.real());
  } else if constexpr (Half<To> && std::is_same_v<From, float>) {
    return To::from(value);
  } else if constexpr (Half<To>) {
    return To::from(roundToOdd(value));
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    return truncate<To>(value);
  } else if constexpr (std::is_same_v<To, Complex>) {
    return static_cast<double>(value);
  } else {
    return static_cast<To>(value);
  }
}

template <class From, class To>
void convertRow(const void* source, void* target, size_t count) {
  const auto* from = static_cast<const From*>(source);
  auto* __restrict to = static_cast<To*>(target);
  size_t i = 0;
  // The compiler does not see that wasm has an instruction for this case of `truncate`.
  if constexpr (std::is_same_v<From, float> && std::is_same_v<To, int32_t>) {
    for (; i + simd::kLanes<float> <= count; i += simd::kLanes<float>) {
      simd::store(to + i, simd::toInts(simd::load(from + i)));
    }
  }
  for (; i < count; ++i) to[i] = convertOne<To>(from[i]);
}

/// Null unless `to` is bool or a hub.
template <class From>
Converter fromHub(DType to) {
  switch (to) {
    case DType::Bool: return convertRow<From, bool>;
    case DType::Int32: return convertRow<From, int32_t>;
    case DType::Int64: return convertRow<From, int64_t>;
    case DType::Uint64: return convertRow<From, uint64_t>;
    case DType::Float32: return convertRow<From, float>;
    case DType::Float64: return convertRow<From, double>;
    case DType::Complex128: return convertRow<From, Complex>;
    default: return nullptr;
  }
}

/// One step from `from` on the way to `to`. Only hubs convert to each other, which keeps the count
/// of loops far below the square of the count of types.
struct Hop {
  DType to;
  Converter converter;
};

Hop widen(DType from) {
  switch (from) {
    case DType::Int2:
    case DType::Int4:
    case DType::Int8: return {DType::Int32, convertRow<int8_t, int32_t>};
    case DType::Int16: return {DType::Int32, convertRow<int16_t, int32_t>};
    case DType::Uint16: return {DType::Int32, convertRow<uint16_t, int32_t>};
    case DType::Uint32: return {DType::Int64, convertRow<uint32_t, int64_t>};
    case DType::Float16: return {DType::Float32, convertRow<Float16, float>};
    case DType::BFloat16: return {DType::Float32, convertRow<BFloat16, float>};
    case DType::Complex64: return {DType::Complex128, convertRow<std::complex<float>, Complex>};
    default: return {DType::Int32, convertRow<uint8_t, int32_t>};
  }
}

Converter narrow(DType to) {
  switch (to) {
    case DType::Int16:
    case DType::Uint16: return convertRow<int32_t, uint16_t>;
    case DType::Uint32: return convertRow<int64_t, uint32_t>;
    case DType::Float16: return convertRow<float, Float16>;
    case DType::BFloat16: return convertRow<float, BFloat16>;
    case DType::Complex64: return convertRow<Complex, std::complex<float>>;
    default: return convertRow<int32_t, uint8_t>;
  }
}

Hop nextHop(DType from, DType to) {
  if (from != hubOf(from)) return widen(from);
  DType next = to == DType::Bool ? to : hubOf(to);
  if (from == next) return {to, narrow(to)};
  // Going through float32 would round twice.
  if (to == DType::Float16 || to == DType::BFloat16) {
    if (from == DType::Float64) {
      return {to,
              to == DType::Float16 ? convertRow<double, Float16> : convertRow<double, BFloat16>};
    }
    next = DType::Float64;
  }
  if (from == DType::Complex128) return {next, fromHub<Complex>(next)};
  return {next, visitRealHub(from, [next]<class T> { return fromHub<T>(next); })};
}

/// Calls `first(source, block, size)` and then `second(block, target, size)`, a block at a time.
void inTwoSteps(DType from, const void* source, DType via, DType to, void* target, size_t count,
                const auto& first, const auto& second) {
  alignas(16) std::array<std::byte, 4096> block;  // NOLINT(*-member-init): written before read
  const size_t blockSize = block.size() / sizeOf(via);
  for (size_t done = 0; done < count; done += blockSize) {
    const size_t size = std::min(blockSize, count - done);
    first(static_cast<const std::byte*>(source) + done * sizeOf(from), block.data(), size);
    second(block.data(), static_cast<std::byte*>(target) + done * sizeOf(to), size);
  }
}

bool isNarrowFloat(DType dtype) { return isNarrow(dtype) && isFloat(dtype); }

/// Through float64, which rounds no float on the way.
void convertNarrowFloats(DType from, const void* source, DType to, void* target, size_t count,
                         Narrowing narrowing) {
  const auto decode = [=](const void* elements, void* values, size_t size) {
    if (!isNarrowFloat(from)) return convert(from, elements, DType::Float64, values, size);
    std::ranges::transform(
        std::span(static_cast<const uint8_t*>(elements), size), static_cast<double*>(values),
        [format = NarrowFloat(from)](uint8_t bits) { return format.decode(bits); });
  };
  const auto encode = [=](const void* values, void* elements, size_t size) {
    if (!isNarrowFloat(to)) return convert(DType::Float64, values, to, elements, size);
    std::ranges::transform(
        std::span(static_cast<const double*>(values), size), static_cast<uint8_t*>(elements),
        [=, format = NarrowFloat(to)](double value) { return format.encode(value, narrowing); });
  };
  inTwoSteps(from, source, DType::Float64, to, target, count, decode, encode);
}

}  // namespace

void convert(DType from, const void* source, DType to, void* target, size_t count,
             Narrowing narrowing) {
  if (from == to) {
    std::memcpy(target, source, count * sizeOf(to));
  } else if (isNarrowFloat(from) || isNarrowFloat(to)) {
    convertNarrowFloats(from, source, to, target, count, narrowing);
  } else if (const Hop hop = nextHop(from, to); hop.to != to) {
    inTwoSteps(from, source, hop.to, to, target, count, hop.converter,
               [=](const void* block, void* elements, size_t size) {
                 convert(hop.to, block, to, elements, size);
               });
  } else {
    hop.converter(source, target, count);
    if (isNarrow(to)) wrapNarrow(to, static_cast<uint8_t*>(target), count);
  }
}

}  // namespace lanewise::kernels
