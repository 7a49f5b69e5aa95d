#include "ops/resize.h"

#include <cmath>

#include "kernels/convert.h"
#include "kernels/copy.h"
#include "kernels/resample.h"
#include "ops/checks.h"
#include "ops/strided.h"

namespace lanewise::ops {
namespace {

/// Exporters write an empty tensor for an input that they mean to leave out.
const TensorInfo* nonEmpty(const TensorInfo* input) {
  return input && product(input->dims) != 0 ? input : nullptr;
}

void requireCount(std::string_view what, size_t count, size_t expected) {
  if (count != expected) {
    fail(ErrorCode::InvalidArgument, "expected ", expected, " ", what, ", got ", count);
  }
}

Dim wholeLength(double length) { return static_cast<int64_t>(std::min(length, 0x1p62)); }

/// One pass over the data, which resizes one axis.
struct Pass {
  size_t axis;
  AxisResize lengths;
  ResizeTaps taps;

  bool changesNothing() const {
    if (lengths.input != lengths.output || !taps.outside.empty()) return false;
    for (size_t at = 0; at < taps.indices.size(); ++at) {
      if (taps.indices[at] != at / taps.taps) return false;
    }
    return true;
  }
};

void planPass(Planner& plan, const Pass& pass, AxisSplit input, DType dtype, Slot source,
              Slot target) {
  const size_t length = pass.lengths.output;
  plan.add(input.outer * length, [=, taps = pass.taps](const Frame& frame, Range units) {
    if (!taps.weights.empty()) {
      return kernels::resample({input, length, taps.taps, taps.indices.data(), taps.weights.data()},
                               frame.at<float>(source), frame.at<float>(target), units);
    }
    const size_t itemSize = input.inner * sizeOf(dtype);
    forEachRow(units, length, [&](size_t outer, Range range) {
      kernels::gatherItems(
          frame.at(source) + outer * input.length * itemSize, taps.indices.data() + range.begin,
          frame.at(target) + (outer * length + range.begin) * itemSize, range.size(), itemSize);
    });
  });
}

void planExtrapolation(Planner& plan, const Pass& pass, double value, DType dtype, Slot output) {
  const AxisSplit shape = splitAt(plan.outputs[0].shape(), pass.axis);
  plan.add(
      pass.taps.outside.size(), [=, outside = pass.taps.outside](const Frame& frame, Range units) {
        std::array<std::byte, 16> fill{};
        kernels::convert(DType::Float64, &value, dtype, fill.data(), 1);
        const size_t size = sizeOf(dtype);
        const kernels::GridStrides to{static_cast<ptrdiff_t>(shape.length * shape.inner * size),
                                      static_cast<ptrdiff_t>(size)};
        for (const size_t index : std::span(outside).subspan(units.begin, units.size())) {
          kernels::copyGrid(fill.data(), {0, 0}, frame.at(output) + index * shape.inner * size, to,
                            shape.outer, shape.inner, size);
        }
      });
}

}  // namespace

DType Resize::inferType(Inputs inputs) const {
  const DType dtype = requireReal(inputs[0].dtype);
  return sampling.interpolation == Interpolation::Nearest ? dtype : requireFloat32Kernel(dtype);
}

PerAxis<Resize::Target> Resize::targets(Inputs inputs) const {
  const Dims source = permuted(inputs[0].dims, resizedAxes(inputs[0].rank()));
  PerAxis<Target> result(source.size(), {});
  const TensorInfo* scales = nonEmpty(inputs.optional(2));
  const TensorInfo* sizes = nonEmpty(inputs.optional(3));
  if ((scales && !scales->isConcrete()) || (sizes && !sizes->isConcrete())) return result;
  if (!scales == !sizes) fail(ErrorCode::InvalidArgument, "expected either scales or sizes");
  requireCount("scales or sizes", (scales ? scales : sizes)->size(), source.size());

  if (scales) {
    const auto factors = scales->numbers();
    for (size_t index = 0; factors && index < source.size(); ++index) {
      const double factor = (*factors)[index];
      if (!std::isfinite(factor) || factor <= 0) {
        fail(ErrorCode::InvalidArgument, "scale ", index, " is not above zero and finite");
      }
      if (source[index].isNumber()) {
        const double exact = static_cast<float>(factor * toSize(source[index]));
        result[index] = {wholeLength(exact), exact};
      } else if (factor == std::floor(factor)) {
        result[index].length = source[index] * wholeLength(factor);
      }
    }
    return result;
  }

  const Dims wanted = sizes->elementsAsDims().value();
  if (aspect == AspectPolicy::Stretch) {
    for (size_t index = 0; index < source.size(); ++index) {
      result[index] = {wanted[index], static_cast<double>(wanted[index].number())};
    }
  } else if (sizes->data && inputs[0].isConcrete()) {
    PerAxis<double> ratios;
    for (size_t index = 0; index < source.size(); ++index) {
      ratios.push_back(static_cast<double>(toSize(wanted[index])) /
                       std::max(toSize(source[index]), size_t{1}));
    }
    const auto [least, most] = std::ranges::minmax(ratios);
    for (size_t index = 0; index < source.size(); ++index) {
      const double exact =
          (aspect == AspectPolicy::NotLarger ? least : most) * toSize(source[index]);
      result[index] = {wholeLength(exact + 0.5), exact};
    }
  }
  return result;
}

/// The starts and then the ends. The whole input, unless a crop applies and has data.
std::vector<double> Resize::crop(Inputs inputs) const {
  const size_t count = resizedAxes(inputs[0].rank()).size();
  std::vector<double> bounds(count, 0);
  bounds.resize(2 * count, 1);
  const TensorInfo* given = nonEmpty(inputs.optional(1));
  if (sampling.coordinates != ResizeCoordinates::CropAndResize || !given) return bounds;
  bounds = given->numbers().value_or(bounds);
  requireCount("bounds of the crop", bounds.size(), 2 * count);
  return bounds;
}

void Resize::infer(Inputs inputs, Outputs outputs) const {
  Dims dims = inputs[0].dims;
  const Axes resized = resizedAxes(dims.size());
  const PerAxis<Target> lengths = targets(inputs);
  crop(inputs);
  for (size_t index = 0; index < resized.size(); ++index) {
    Dim& dim = dims[resized[index]];
    if (dim == 0 && lengths[index].length.conflictsWith(0)) {
      fail(ErrorCode::ShapeMismatch, "axis ", resized[index], " of ", inputs[0].dims, " is empty");
    }
    dim = lengths[index].length;
  }
  outputs[0].setDims(dims);
}

void Resize::prepare(Planner& plan) const {
  Shape shape = plan.inputs[0].shape();
  const Axes resized = resizedAxes(shape.size());
  const PerAxis<Target> lengths = targets(plan.inputs);
  const std::vector<double> bounds = crop(plan.inputs);

  // Passes that shrink go first. So do inner axes, whose short runs are the slower to move.
  std::vector<Pass> passes;
  for (const bool shrinking : {true, false}) {
    for (size_t axis = shape.size(); axis-- > 0;) {
      const size_t index = std::ranges::find(resized, axis) - resized.begin();
      if (index == resized.size() || (toSize(lengths[index].length) < shape[axis]) != shrinking) {
        continue;
      }
      const AxisResize resize{shape[axis], toSize(lengths[index].length), lengths[index].exact,
                              bounds[index], bounds[resized.size() + index]};
      Pass pass{axis, resize, resizeTaps(sampling, resize)};
      if (!pass.changesNothing()) passes.push_back(std::move(pass));
    }
  }
  if (passes.empty()) return planStridedCopy(plan, {elementCount(shape)}, {1});

  const bool interpolates = sampling.interpolation != Interpolation::Nearest;
  const DType dtype = interpolates ? DType::Float32 : plan.inputs[0].dtype;
  const Slot output = plan.outputAs(dtype);
  Slot source = plan.inputAs(0, dtype);
  for (const Pass& pass : passes) {
    const AxisSplit input = splitAt(shape, pass.axis);
    shape[pass.axis] = pass.lengths.output;
    const Slot target =
        &pass == &passes.back() ? output : plan.scratch(elementCount(shape), sizeOf(dtype));
    planPass(plan, pass, input, dtype, std::exchange(source, target), target);
  }
  for (const Pass& pass : passes) planExtrapolation(plan, pass, extrapolation, dtype, output);
}

}  // namespace lanewise::ops
