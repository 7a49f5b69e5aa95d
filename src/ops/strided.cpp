#include "ops/strided.h"

#include "kernels/copy.h"
#include "ops/checks.h"
#include "ops/quantized_axis.h"

namespace lanewise::ops {
namespace {

/// Copies the first input, seen as `shape`, with its axes in the order of `permutation`.
void planPermutedCopy(Planner& plan, const Shape& shape, const Axes& permutation) {
  planStridedCopy(plan, permuted(shape, permutation),
                  permuted(contiguousStrides(shape), permutation));
}

/// What a slice takes along one axis.
struct Cut {
  int64_t first = 0;
  int64_t step = 1;
  Dim count;
};

Cut cutAxis(Dim dim, int64_t start, int64_t end, int64_t step) {
  if (step == 0) fail(ErrorCode::InvalidArgument, "a step of 0 goes nowhere");
  constexpr int64_t kFar = kMaxSize;
  if (!dim.isNumber()) return {0, step, start == 0 && end >= kFar && step == 1 ? dim : Dim()};

  const int64_t length = dim.number();
  // Exporters write the largest integer for "to the end", whichever way the slice goes.
  if (step < 0 && (end == INT32_MAX || end == INT64_MAX)) end = INT64_MIN;
  const int64_t lowest = step > 0 ? 0 : -1;
  const auto place = [&](int64_t index, int64_t least) {
    return std::min(std::max(index < 0 ? index + length : index, least), length + lowest);
  };
  const int64_t first = place(start, 0);
  step = std::clamp(step, -kFar, kFar);
  const int64_t distance = (place(end, lowest) - first) * (step > 0 ? 1 : -1);
  return {first, step, distance <= 0 ? 0 : (distance - 1) / std::abs(step) + 1};
}

/// A cut for every axis. Counts are unknown where the bounds have no data yet.
PerAxis<Cut> cutsOf(Inputs inputs) {
  const Dims& dims = inputs[0].dims;
  PerAxis<Cut> cuts(dims.size(), {});
  const auto starts = inputs[1].integers();
  const auto ends = inputs[2].integers();
  const auto axes = Slice::slicedAxes(inputs);
  if (!axes) return cuts;

  const Axes& sliced = *axes;
  const size_t count = sliced.size();
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (!sliced.contains(axis)) cuts[axis].count = dims[axis];
  }
  const auto steps = inputs.optional(4) ? inputs[4].integers() : std::vector<int64_t>(count, 1);
  if (!starts || !ends || !steps) return cuts;
  if (starts->size() != count || ends->size() != count || steps->size() != count) {
    fail(ErrorCode::InvalidArgument, "starts ", *starts, ", ends ", *ends, " and steps ", *steps,
         " do not fit axes ", sliced, " of ", dims);
  }
  for (size_t index = 0; index < count; ++index) {
    const size_t axis = sliced[index];
    cuts[axis] = cutAxis(dims[axis], (*starts)[index], (*ends)[index], (*steps)[index]);
  }
  return cuts;
}

}  // namespace

void planStridedCopy(Planner& plan, const Shape& shape, const Strides& strides,
                     ptrdiff_t firstElement) {
  const size_t size = sizeOf(plan.outputs[0].dtype);
  const kernels::StridedCopy copy(shape, strides, size);
  const ptrdiff_t offset = firstElement * static_cast<ptrdiff_t>(size);
  plan.add(copy.units(), [=](const Frame& frame, Range units) {
    copy.run(frame.inputs[0].data + offset, frame.outputs[0].data, units);
  });
}

Axes Transpose::sourceAxes(size_t rank) const {
  if (!permutation) return {std::from_range, std::views::reverse(allAxes(rank))};
  if (permutation->size() != rank) {
    fail(ErrorCode::InvalidArgument, *permutation, " is not a permutation of ", rank, " axes");
  }
  return resolveAxes(*permutation, rank);
}

void Transpose::infer(Inputs inputs, Outputs outputs) const {
  const Axes axes = sourceAxes(inputs[0].rank());
  outputs[0].setDims(permuted(inputs[0].dims, axes));
  moveQuantizedAxis(outputs[0], [&](size_t axis) { return inverted(axes)[axis]; });
}

void Transpose::prepare(Planner& plan) const {
  planPermutedCopy(plan, plan.inputs[0].shape(), sourceAxes(plan.inputs[0].rank()));
}

std::optional<Axes> Slice::slicedAxes(Inputs inputs) {
  if (const TensorInfo* listed = inputs.optional(3)) return namedAxes(listed, inputs[0].rank());
  if (!inputs[1].isConcrete()) return std::nullopt;
  return allAxes(std::min(inputs[1].size(), inputs[0].rank()));
}

void Slice::infer(Inputs inputs, Outputs outputs) const {
  Dims dims;
  for (const Cut& cut : cutsOf(inputs)) {
    sliceQuantizedAxis(outputs[0], dims.size(), cut.first, cut.step, cut.count);
    dims.push_back(cut.count);
  }
  outputs[0].setDims(dims);
}

void Slice::prepare(Planner& plan) const {
  const PerAxis<Cut> cuts = cutsOf(plan.inputs);
  Strides strides = contiguousStrides(plan.inputs[0].shape());
  ptrdiff_t first = 0;
  for (size_t axis = 0; axis < cuts.size(); ++axis) {
    first += static_cast<ptrdiff_t>(cuts[axis].first) * strides[axis];
    if (cuts[axis].count != 1) strides[axis] *= static_cast<ptrdiff_t>(cuts[axis].step);
  }
  planStridedCopy(plan, plan.outputs[0].shape(), strides, first);
}

void Expand::infer(Inputs inputs, Outputs outputs) const {
  const auto target = inputs[1].elementsAsDims();
  if (!target) return;
  outputs[0].setDims(broadcast(inputs[0].dims, *target));
  moveQuantizedAxis(outputs[0],
                    [&](size_t axis) { return axis + outputs[0].rank() - inputs[0].rank(); });
}

void Expand::prepare(Planner& plan) const {
  const Shape shape = plan.outputs[0].shape();
  planStridedCopy(plan, shape, broadcastStrides(plan.inputs[0].shape(), shape.size()));
}

void Tile::infer(Inputs inputs, Outputs outputs) const {
  Dims dims = inputs[0].dims;
  const Dims repeats = inputs[1].elementsAsDims().value_or(Dims(dims.size(), Dim()));
  const auto isNegative = [](Dim count) { return count.isNumber() && !count.isLength(); };
  if (repeats.size() != dims.size() || std::ranges::any_of(repeats, isNegative)) {
    fail(ErrorCode::InvalidArgument, "cannot repeat ", dims, " by ", repeats);
  }
  for (size_t axis = 0; axis < dims.size(); ++axis) dims[axis] = dims[axis] * repeats[axis];
  outputs[0].setDims(dims);
}

void Tile::prepare(Planner& plan) const {
  const Shape source = plan.inputs[0].shape();
  const Shape target = plan.outputs[0].shape();
  const Strides sourceStrides = contiguousStrides(source);
  Shape shape;
  Strides strides;
  const auto addAxis = [&](size_t length, ptrdiff_t stride) {
    if (length == 1) return;
    shape.push_back(length);
    strides.push_back(stride);
  };
  for (size_t axis = 0; axis < source.size(); ++axis) {
    addAxis(target[axis] / source[axis], 0);
    addAxis(source[axis], sourceStrides[axis]);
  }
  planStridedCopy(plan, shape, strides);
}

void BlockShuffle::infer(Inputs inputs, Outputs outputs) const {
  const Dims& image = inputs[0].dims;
  const auto refuse = [&] {
    fail(ErrorCode::ShapeMismatch, "blocks of ", blockSize, " do not fit an image of ", image);
  };
  if (image.size() != 4 || blockSize < 1 || std::cmp_greater(blockSize, kMaxSize)) refuse();
  const auto scaled = [&](Dim dim, int64_t factor, bool grows) {
    if (grows) return dim * factor;
    if (dim.isNumber() && dim.number() % factor != 0) refuse();
    return dim / factor;
  };
  outputs[0].setDims({image[0], scaled(image[1], blockSize, toSpace),
                      scaled(image[2], blockSize, toSpace),
                      scaled(image[3], blockSize * blockSize, !toSpace)});
}

void BlockShuffle::prepare(Planner& plan) const {
  const size_t block = toSize(blockSize);
  const Shape deep = (toSpace ? plan.inputs[0] : plan.outputs[0]).shape();
  const Shape wide{deep[0], deep[1], block, deep[2], block, deep[3] / block / block};
  const Axes toDeep = channelMajor ? Axes{0, 1, 3, 5, 2, 4} : Axes{0, 1, 3, 2, 4, 5};
  if (toSpace) return planPermutedCopy(plan, permuted(wide, toDeep), inverted(toDeep));
  planPermutedCopy(plan, wide, toDeep);
}

}  // namespace lanewise::ops
