#include "ops/builder.h"

#include "ops/generate.h"
#include "ops/reshape.h"
#include "ops/split.h"
#include "ops/strided.h"

namespace lanewise::ops {

Value* Builder::number(double value, const Value* like) const {
  return graph.scalar(value, like->info.dtype);
}

Value* Builder::apply(Function function, Value* x, double alpha, double beta) const {
  return graph.add(pointwise(function, alpha, beta), {x});
}

Value* Builder::combine(Function function, Value* a, Value* b) const {
  return graph.add(pointwise(function), {a, b});
}

Value* Builder::cast(Value* x, DType dtype) const {
  return x->info.dtype == dtype ? x : add<Cast>({dtype}, {x});
}

Value* Builder::shapeOf(Value* x) const { return add<ShapeOf>({}, {x}); }

Value* Builder::fill(Value* element, Value* shape) const {
  return add<ConstantOfShape>({element, shape});
}

Value* Builder::reshape(Value* x, Value* shape) const { return add<Reshape>({}, {x, shape}); }

Value* Builder::unsqueeze(Value* x, const Integers& axes) const {
  return axes.empty() ? x : add<Unsqueeze>({x, integers(axes)});
}

Value* Builder::transpose(Value* x, const Axes& permutation) const {
  return graph.add(ops::transpose(permutation), {x});
}

Value* Builder::slice(Value* x, int64_t start, int64_t end) const {
  return add<Slice>({x, integers({start}), integers({end})});
}

Value* Builder::concat(Values parts, int64_t axis) const {
  return add<Concat>({axis}, std::move(parts));
}

Value* Builder::mean(Value* x, Value* axes) const { return add<Reduce>({.mean = true}, {x, axes}); }

}  // namespace lanewise::ops
