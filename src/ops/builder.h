#pragma once

#include <optional>
#include <vector>

#include "graph/graph.h"
#include "ops/pointwise.h"
#include "ops/reduce.h"

namespace lanewise::ops {

/// Shorthand for adding nodes, so that lowerings and passes read like the formulas they build.
class Builder {
 public:
  using Integers = std::vector<int64_t>;

  explicit Builder(Graph& graph) : graph(graph) {}

  template <class Op>
  Value* add(typename Op::Attributes attributes, Values inputs) const {
    return graph.add(make<Op>(std::move(attributes)), std::move(inputs));
  }
  template <class Op>
  Value* add(Values inputs) const {
    return graph.add(make<Op>(), std::move(inputs));
  }

  Value* integers(const Integers& values) const { return graph.integers(values); }
  /// A scalar of the dtype of `like`.
  Value* number(double value, const Value* like) const;

  Value* apply(Function function, Value* x, double alpha = 0, double beta = 0) const;
  Value* combine(Function function, Value* a, Value* b) const;
  Value* combine(Function function, Value* a, double b) const {
    return combine(function, a, number(b, a));
  }
  /// Returns `x` itself where `bias` is null.
  Value* addBias(Value* x, Value* bias) const { return bias ? combine(Function::Add, x, bias) : x; }
  Value* cast(Value* x, DType dtype) const;

  Value* shapeOf(Value* x) const;
  Value* fill(Value* element, Value* shape) const;
  Value* reshape(Value* x, Value* shape) const;
  Value* unsqueeze(Value* x, const Integers& axes) const;
  Value* transpose(Value* x, const Axes& permutation) const;
  /// Elements `start` to `end` along the first axis.
  Value* slice(Value* x, int64_t start, int64_t end) const;
  Value* concat(Values parts, int64_t axis) const;
  Value* mean(Value* x, Value* axes) const;

  Graph& graph;
};

}  // namespace lanewise::ops
