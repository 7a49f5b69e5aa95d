#pragma once

#include <optional>

#include "graph/graph.h"
#include "kernels/integer_product.h"

// Looking backwards from a value at how it was quantised.
namespace lanewise::passes {

/// One constant scale, which is positive and finite, and one constant zero point.
struct Uniform {
  float scale;
  int32_t zeroPoint;

  bool operator==(const Uniform&) const = default;
};

/// Of a Quantize or a Dequantize.
std::optional<Uniform> uniformOf(const Node& scaling);

bool hasOneScale(const Node& scaling);

/// The Dequantize that computes `value` in float32 from 8-bit integers, or null.
const Node* dequantizedBytes(const Value* value);

/// A value on its way into bytes, before any clamps, which `target` holds in steps of `scale`.
struct Rounded {
  Value* value;
  float scale;
  kernels::SumTarget target;
};

/// Where `node` is a uniform Quantize to bytes, and nothing else uses what leads up to it.
std::optional<Rounded> roundedBy(const Node& node);

}  // namespace lanewise::passes
