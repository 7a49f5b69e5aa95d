#include "ops/term.h"

#include "base/error.h"
#include "ops/gather.h"
#include "ops/generate.h"
#include "ops/matmul.h"
#include "ops/normalize.h"
#include "ops/pad.h"
#include "ops/reshape.h"
#include "ops/split.h"
#include "ops/strided.h"

namespace lanewise::ops {

size_t Term::rank() const {
  if (!info().ranked) {
    fail(ErrorCode::Unsupported,
         "the rank of an input must be known at load; declare the shapes of the model's inputs");
  }
  return info().rank();
}

int64_t Term::fixedDim(int64_t axis) const {
  const Dim length = info().dims[resolveAxis(axis, rank())];
  if (!length.isNumber()) {
    fail(ErrorCode::Unsupported, "axis ", axis, " of ", info(), " must be known at load");
  }
  return length.number();
}

Term Term::ofRank(size_t expected) const {
  if (info().ranked && info().rank() != expected) {
    fail(ErrorCode::ShapeMismatch, "expected a rank of ", expected, ", got ", info());
  }
  return *this;
}

Term Term::then(OperatorPtr op, const Values& others) const {
  Values inputs{value_};
  inputs.append_range(others);
  return with(graph_->add(std::move(op), std::move(inputs)));
}

Term Term::like(double number) const { return with(builder().number(number, value_)); }

Term Term::apply(Function function, double alpha, double beta) const {
  return with(builder().apply(function, value_, alpha, beta));
}

Term Term::combine(Function function, Term other) const {
  return with(builder().combine(function, value_, other));
}

Term Term::combine(Function function, double other) const { return combine(function, like(other)); }

Term Term::select(Term ifTrue, Term ifFalse) const {
  return then(make<Where>(), {ifTrue, ifFalse});
}

Term Term::cast(DType dtype) const { return with(builder().cast(value_, dtype)); }

Term Term::widened() const { return cast(isFloat(dtype()) ? hubOf(dtype()) : DType::Float64); }

Term Term::plus(Value* bias) const { return bias ? *this + with(bias).cast(dtype()) : *this; }

Term Term::shape(int64_t start, int64_t end) const { return then(make<ShapeOf>({start, end})); }

Term Term::list(Entries entries) const {
  Values parts;
  for (const Entry& entry : entries) {
    if (!entry.list) {
      parts.push_back(builder().integers({entry.number}));
      continue;
    }
    const Term part = with(entry.list).cast(DType::Int64);
    parts.push_back(part.info().ranked && part.rank() == 1 ? part : part.reshape({-1}));
  }
  return with(parts.size() == 1 ? parts[0] : builder().concat(std::move(parts), 0));
}

Term Term::filled(double number, Entries shape) const {
  return with(builder().fill(like(number), list(shape)));
}

Term Term::iota() const { return like(0).then(make<Arange>(), {value_, like(1)}); }

Term Term::indicesAlong(int64_t axis) const {
  // Counting from the end needs no rank.
  const size_t axes = axis < 0 ? kMaxRank : rank();
  Integers added(axes - 1 - resolveAxis(axis, axes));
  for (size_t index = 0; index < added.size(); ++index) added[index] = index + 1;
  return dim(axis).iota().unsqueeze(added);
}

Term Term::reshape(Entries shape) const {
  return with(builder().reshape(value_, shape.size() > 0 ? list(shape) : builder().integers({})));
}

Term Term::expand(Entries shape) const { return then(make<Expand>(), {list(shape)}); }

Term Term::unsqueeze(const Integers& axes) const { return with(builder().unsqueeze(value_, axes)); }

Term Term::squeeze(const Integers& axes) const {
  return then(make<Squeeze>(), {builder().integers(axes)});
}

Term Term::transpose(const Axes& permutation) const { return then(ops::transpose(permutation)); }

Term Term::moveAxis(int64_t from, int64_t to) const {
  const size_t source = resolveAxis(from, rank());
  const size_t target = resolveAxis(to, rank());
  if (source == target) return *this;
  Axes order = allAxes(rank());
  order.erase(source);
  order.insert(target, source);
  return transpose(order);
}

Term Term::slice(int64_t axis, Entry start, Entry end, Entry step) const {
  return then(make<Slice>(), {list({start}), list({end}), list({axis}), list({step})});
}

Term Term::at(int64_t axis, int64_t index) const {
  return gather(with(graph_->scalar(static_cast<double>(index), DType::Int64)), axis);
}

Term Term::gather(Term indices, int64_t axis) const {
  return then(make<Gather>({axis}), {indices});
}

Term Term::gatherElements(Term indices, int64_t axis) const {
  return then(make<GatherElements>({axis}), {indices});
}

Term Term::scatter(Term indices, Term updates, const ScatterAttributes& how) const {
  return then(make<Scatter>(how), {indices, updates});
}

std::vector<Term> Term::split(int64_t axis, size_t count) const {
  std::vector<Term> parts;
  for (Value* part : graph_->add(make<Split>({axis}), {value_}, count)) parts.push_back(with(part));
  return parts;
}

Term Term::concat(Term next, int64_t axis) const { return then(make<Concat>({axis}), {next}); }

Term Term::pad(int64_t axis, Entry before, Entry after, double fill) const {
  return then(make<Pad>({}), {like(fill), list({before, after}), list({axis})});
}

Term::Integers Term::axesFrom(int64_t first) const {
  const Axes axes = allAxes(rank());
  return {axes.begin() + (std::cmp_equal(first, rank()) ? rank() : resolveAxis(first, rank())),
          axes.end()};
}

Term Term::reduce(Reduction reduction, const Integers& axes, bool keepDims) const {
  return then(make<Reduce>({.reduction = reduction, .keepDims = keepDims}),
              {builder().integers(axes)});
}

Term Term::mean(const Integers& axes, bool keepDims) const {
  return then(make<Reduce>({.mean = true, .keepDims = keepDims}), {builder().integers(axes)});
}

Term Term::argMax(int64_t axis, bool keepDims) const {
  return then(make<ArgExtreme>({.axis = axis, .keepDims = keepDims}));
}

Term Term::softmax(int64_t axis, bool logarithm) const {
  return then(make<Softmax>({axis, logarithm}));
}

Term Term::matMul(Term right) const { return then(make<MatMul>(), {right}); }

}  // namespace lanewise::ops
