#include "tensor/compare.h"

#include <algorithm>

#define XXH_INLINE_ALL
#define XXH_NO_XXH3
#include <xxhash.h>

#include "tensor/half.h"
#include "tensor/narrow.h"

namespace lanewise {
namespace {

template <class T, class Projection = std::identity>
bool sameElements(const Tensor& a, const Tensor& b, Projection value = {}) {
  return std::ranges::equal(a.elements<T>(), b.elements<T>(), {}, value, value);
}

/// Word by word, because wasm's memcmp goes byte by byte.
bool sameBits(const Tensor& a, const Tensor& b) {
  const size_t tail = a.bytes().size() % sizeof(uint64_t);
  return std::ranges::equal(a.elements<uint64_t>(), b.elements<uint64_t>(),
                            [](uint64_t left, uint64_t right) { return left == right; }) &&
         std::ranges::equal(a.bytes().last(tail), b.bytes().last(tail));
}

bool sameNarrowFloats(const Tensor& a, const Tensor& b) {
  const NarrowFloat format(a.dtype());
  return sameElements<uint8_t>(a, b, [&](uint8_t bits) { return format.decode(bits); });
}

}  // namespace

bool equals(const Tensor& a, const Tensor& b, Equality equality) {
  if (a.dtype() != b.dtype() || a.shape() != b.shape() ||
      !sameAnnotations(a.annotations(), b.annotations())) {
    return false;
  }
  if (a.dtype() == DType::String) return sameElements<StringHandle>(a, b, &StringHandle::view);
  if (equality == Equality::Bitwise) return sameBits(a, b);
  switch (a.dtype()) {
    case DType::Float16: return sameElements<Float16>(a, b, &Float16::toFloat);
    case DType::BFloat16: return sameElements<BFloat16>(a, b, &BFloat16::toFloat);
    case DType::Float32:
    case DType::Complex64: return sameElements<float>(a, b);
    case DType::Float64:
    case DType::Complex128: return sameElements<double>(a, b);
    default: return isFloat(a.dtype()) ? sameNarrowFloats(a, b) : sameBits(a, b);
  }
}

uint64_t bitwiseHash(const Tensor& tensor) {
  uint64_t hash = std::to_underlying(tensor.dtype());
  const auto mix = [&hash](const auto& items) {
    const auto bytes = std::as_bytes(std::span(items));
    hash = XXH64(bytes.data(), bytes.size(), hash);
  };
  mix(tensor.shape());
  // Quantised models hold many constants that differ in nothing else.
  if (const auto& annotations = tensor.annotations(); annotations && annotations->quantization) {
    mix(annotations->quantization->scales);
    mix(annotations->quantization->zeroPoints);
  }
  if (tensor.dtype() == DType::String) {
    for (const StringHandle& handle : tensor.elements<StringHandle>()) mix(handle.view());
  } else {
    mix(tensor.bytes());
  }
  return hash;
}

}  // namespace lanewise
