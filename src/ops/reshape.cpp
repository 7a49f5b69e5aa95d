#include "ops/reshape.h"

#include "ops/checks.h"
#include "ops/quantized_axis.h"

namespace lanewise::ops {
namespace {

/// The axis of `to` that indexes the same elements as `axis` of `from`, or the rank if none does.
/// Among several of length one, the one that is as far along its run of ones.
size_t matchingAxis(const Dims& from, size_t axis, const Dims& to) {
  const auto matches = [&](const Dims& dims, size_t index) {
    return dims[index] == from[axis] &&
           product(dims.slice(0, index)) == product(from.slice(0, axis));
  };
  size_t earlier = 0;
  for (size_t index = 0; index < axis; ++index) earlier += matches(from, index) ? 1 : 0;
  size_t found = to.size();
  for (size_t index = 0; index < to.size(); ++index) {
    if (!matches(to, index)) continue;
    found = index;
    if (earlier-- == 0) break;
  }
  return found;
}

}  // namespace

void View::infer(Inputs inputs, Outputs outputs) const {
  const auto dims = viewedDims(inputs);
  if (!dims) return;
  outputs[0].setDims(*dims);
  moveQuantizedAxis(outputs[0],
                    [&](size_t axis) { return matchingAxis(inputs[0].dims, axis, *dims); });
}

std::optional<Dims> Reshape::viewedDims(Inputs inputs) const {
  const Dims& source = inputs[0].dims;
  const auto target = inputs[1].elementsAsDims();
  if (!target) return std::nullopt;
  const auto refuse = [&] {
    fail(ErrorCode::ShapeMismatch, "cannot reshape ", source, " to ", *target);
  };

  Dims dims = *target;
  Dim* rest = nullptr;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    Dim& dim = dims[axis];
    if (dim == -1 && !rest) {
      rest = &(dim = 1);
    } else if (dim == 0 && zeroCopies) {
      if (axis >= source.size()) refuse();
      dim = source[axis];
    } else if (!dim.isLength()) {
      if (dim.isNumber()) refuse();
      dim = Dim();
    }
  }
  if (rest) {
    if (product(dims) == 0) refuse();
    *rest = product(source) / product(dims);
  }
  const bool overflows = product(dims).isUnknown() && std::ranges::all_of(dims, &Dim::isNumber);
  if (overflows || product(dims).conflictsWith(product(source))) refuse();
  return dims;
}

std::optional<Dims> Squeeze::viewedDims(Inputs inputs) const {
  const Dims& source = inputs[0].dims;
  const bool named = inputs.optional(1) != nullptr;
  const auto axes = namedAxes(inputs.optional(1), source.size());
  if (!axes) return unknownWithout(source, inputs[1]);
  if (!named && !inputs[0].isConcrete()) return std::nullopt;
  Dims dims;
  for (size_t axis = 0; axis < source.size(); ++axis) {
    if (!axes->contains(axis) || (!named && source[axis] != 1)) {
      dims.push_back(source[axis]);
    } else if (source[axis].conflictsWith(1)) {
      fail(ErrorCode::ShapeMismatch, "axis ", axis, " of ", source, " is not of length 1");
    }
  }
  return dims;
}

std::optional<Dims> Unsqueeze::viewedDims(Inputs inputs) const {
  if (!inputs[1].isConcrete()) return std::nullopt;
  const size_t rank = inputs[0].rank() + inputs[1].size();
  const auto listed = inputs[1].integers();
  if (!listed) return Dims(rank, Dim());
  Dims dims(rank, 1);
  const Axes added = resolveAxes(*listed, rank);
  const Dim* next = inputs[0].dims.begin();
  for (size_t axis = 0; axis < rank; ++axis) {
    if (!added.contains(axis)) dims[axis] = *next++;
  }
  return dims;
}

std::optional<Dims> Flatten::viewedDims(Inputs inputs) const {
  const Dims& source = inputs[0].dims;
  const size_t rank = source.size();
  const size_t cut = std::cmp_equal(axis, rank) ? rank : resolveAxis(axis, rank);
  return Dims{product(source.slice(0, cut)), product(source.slice(cut, rank))};
}

}  // namespace lanewise::ops
