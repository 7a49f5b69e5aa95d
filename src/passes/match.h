#pragma once

#include <optional>
#include <vector>

#include "graph/graph.h"
#include "ops/pointwise.h"

// Looking backwards from a value at how it was computed. A function of a `value` takes null, and
// gives null or nothing where there is no match, so that a pattern is a plain nest of calls.
namespace lanewise::passes {

/// The step of the lone float32 function that computes `value`.
const ops::ChainStep* stepOf(const Value* value);

/// The node that computes `value` as that function.
const Node* nodeOf(const Value* value, Function function);

/// `x`, where `value` is `function(x)`.
Value* argumentOf(const Value* value, Function function);

/// The number in `constant`, if it is one element that adds no axes to `other`.
std::optional<double> scalarBeside(const Value* constant, const Value* other);

struct WithScalar {
  Value* value = nullptr;
  double scalar = 0;
};

/// Where `value` is `function(x, scalar)`, or the reverse if the function commutes.
WithScalar withScalar(const Value* value, Function function);

/// `x`, where `value` is `x + offset`.
Value* offsetBy(const Value* value, double offset);

/// A value as a number times other values, however the multiplications are nested.
struct Product {
  double scale = 1;
  Values factors;

  explicit Product(Value* value);
};

/// The order of the Transpose that computes `value`.
std::optional<Axes> orderOf(const Value* value);

/// Whether a constant is `expected` to the digits that people type and float32 keeps.
bool isAbout(double constant, double expected);

/// Whether `list` holds one value, or one for each index along the last axis of `x`.
bool isPerChannel(const Value* list, const Value* x);

/// Whether `to` may have an axis along which `from` is only repeated.
bool mayBeBroadcast(const TensorInfo& from, const TensorInfo& to);

}  // namespace lanewise::passes
