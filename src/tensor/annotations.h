#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "tensor/dtype.h"

namespace lanewise {

/// real = (stored - zeroPoint) * scale, with one pair in all or one for each index along `axis`.
struct Quantization {
  std::vector<double> scales;
  std::vector<int64_t> zeroPoints;
  std::optional<size_t> axis;

  bool operator==(const Quantization&) const = default;
};

/// What a tensor says of its elements beyond their dtype.
struct Annotations {
  std::optional<Quantization> quantization;
  std::optional<std::array<double, 2>> minMax;
  bool narrowRange = false;
  std::optional<DType> finalDtype;

  bool operator==(const Annotations&) const = default;
};

/// Immutable, so copies share it. Null for a plain tensor.
using AnnotationsPtr = std::shared_ptr<const Annotations>;

inline bool sameAnnotations(const AnnotationsPtr& a, const AnnotationsPtr& b) {
  static const Annotations kNone;
  return a == b || (a ? *a : kNone) == (b ? *b : kNone);
}

/// The axis of per-axis quantisation, if there is one.
inline std::optional<size_t> quantizedAxis(const AnnotationsPtr& annotations) {
  return annotations && annotations->quantization ? annotations->quantization->axis : std::nullopt;
}

}  // namespace lanewise
