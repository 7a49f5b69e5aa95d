#include "ops/reduce.h"

#include "kernels/convert.h"
#include "kernels/pointwise.h"
#include "ops/checks.h"

namespace lanewise::ops {
namespace {

/// Applies a binary function to each element of `slot` and one number, in place.
void addScalarStage(Planner& plan, Function function, double number, DType hub, Slot slot) {
  plan.add(plan.outputs[0].size(), [=](const Frame& frame, Range range) {
    std::array<uint64_t, 1> operand{};
    kernels::convert(DType::Float64, &number, hub, operand.data(), 1);
    const kernels::ChainStep step{function};
    const kernels::RowOperand repeated{operand.data(), true};
    std::byte* elements = frame.at(slot) + range.begin * sizeOf(hub);
    kernels::runChain({&step, 1}, hub, {elements}, &repeated, elements, range.size());
  });
}

/// The maximum or minimum of nothing is the end of the dtype's range, not of its hub's.
void clampToNarrowRange(Planner& plan, Reduction reduction, DType dtype, Slot slot) {
  const bool isSigned = kindOf(dtype) == DTypeKind::Signed;
  const size_t bits = dtype == DType::Bool ? 1 : bitsOf(dtype) - (isSigned ? 1 : 0);
  const auto past = static_cast<double>(uint64_t{1} << bits);
  if (reduction == Reduction::Max) {
    addScalarStage(plan, Function::Maximum, isSigned ? -past : 0, hubOf(dtype), slot);
  } else if (reduction == Reduction::Min) {
    addScalarStage(plan, Function::Minimum, past - 1, hubOf(dtype), slot);
  }
}

/// Neighbouring axes reduce as one. The runs are given from the innermost out.
PerAxis<Range> runsOf(const Axes& axes, size_t rank) {
  PerAxis<Range> runs;
  for (size_t axis = rank; axis-- > 0;) {
    if (!axes.contains(axis)) continue;
    if (runs.empty() || runs.back().begin != axis + 1) runs.push_back({axis, axis + 1});
    runs.back().begin = axis;
  }
  if (runs.empty()) runs.push_back({0, 0});
  return runs;
}

std::optional<size_t> scanAxis(Inputs inputs) {
  requireOneElement(inputs[1]);
  return namedAxes(&inputs[1], inputs[0].rank()).transform([](const Axes& axes) {
    return axes[0];
  });
}

}  // namespace

DType Reduce::inferType(Inputs inputs) const {
  return requireReal(promoted.value_or(requireReal(inputs[0].dtype)));
}

std::optional<Axes> Reduce::reducedAxes(Inputs inputs) const {
  const TensorInfo* axes = inputs.optional(1);
  if (axes && product(axes->dims) == 0) return emptyMeansAll ? allAxes(inputs[0].rank()) : Axes();
  return namedAxes(axes, inputs[0].rank());
}

void Reduce::infer(Inputs inputs, Outputs outputs) const {
  const Dims& dims = inputs[0].dims;
  const auto axes = reducedAxes(inputs);
  if (!axes) {
    const auto unknown = keepDims ? Dims(dims.size(), Dim()) : unknownWithout(dims, inputs[1]);
    if (unknown) outputs[0].setDims(*unknown);
    return;
  }
  Dims result;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (!axes->contains(axis)) {
      result.push_back(dims[axis]);
    } else if (keepDims) {
      result.push_back(1);
    }
  }
  outputs[0].setDims(result);
}

void Reduce::prepare(Planner& plan) const {
  const DType dtype = plan.outputs[0].dtype;
  const DType hub = hubOf(dtype);
  Shape shape = plan.inputs[0].shape();
  const size_t count = elementCount(shape) / plan.outputs[0].size();
  const Slot output = plan.outputAs(hub);
  Slot source = plan.inputAs(0, hub);

  const PerAxis<Range> runs = runsOf(reducedAxes(plan.inputs).value(), shape.size());
  for (const Range& run : runs) {
    const auto lengthOf = [&](size_t from, size_t to) {
      return elementCount(shape.slice(from, to));
    };
    const AxisSplit split{lengthOf(0, run.begin), lengthOf(run.begin, run.end),
                          lengthOf(run.end, shape.size())};
    const size_t results = checkedMultiply(split.outer, split.inner);
    const Slot target = &run == &runs.back() ? output : plan.scratch(results, sizeOf(hub));
    plan.add(results, [=, this](const Frame& frame, Range units) {
      kernels::reduce(reduction, hub, split, frame.at(source), frame.at(target), units);
    });
    std::fill(shape.begin() + run.begin, shape.begin() + run.end, 1);
    source = target;
  }
  if (mean) addScalarStage(plan, Function::Divide, count, hub, output);
  if (count == 0 && dtype != hub && !isFloat(dtype)) {
    clampToNarrowRange(plan, reduction, dtype, output);
  }
}

DType ArgExtreme::inferType(Inputs inputs) const {
  requireReal(inputs[0].dtype);
  return DType::Int64;
}

void ArgExtreme::infer(Inputs inputs, Outputs outputs) const {
  Dims dims = inputs[0].dims;
  const size_t index = resolveAxis(axis, dims.size());
  if (dims[index] == 0) fail(ErrorCode::ShapeMismatch, "axis ", axis, " of ", dims, " is empty");
  dims[index] = 1;
  if (!keepDims) dims.erase(index);
  outputs[0].setDims(dims);
}

void ArgExtreme::prepare(Planner& plan) const {
  const TensorInfo& x = plan.inputs[0];
  const DType hub = hubOf(x.dtype);
  const AxisSplit shape = splitAt(x.shape(), resolveAxis(axis, x.rank()));
  const Slot input = plan.inputAs(0, hub);
  plan.add(shape.outer * shape.inner, [=, this](const Frame& frame, Range units) {
    kernels::argExtreme(search, hub, shape, frame.at(input), frame.at<int64_t>(Planner::output()),
                        units);
  });
}

DType CumSum::inferType(Inputs inputs) const { return requireReal(inputs[0].dtype); }

void CumSum::infer(Inputs inputs, Outputs outputs) const {
  scanAxis(inputs);
  outputs[0].setDims(inputs[0].dims);
}

void CumSum::prepare(Planner& plan) const {
  const DType hub = hubOf(plan.inputs[0].dtype);
  const AxisSplit shape = splitAt(plan.inputs[0].shape(), scanAxis(plan.inputs).value());
  const Slot input = plan.inputAs(0, hub);
  const Slot output = plan.outputAs(hub);
  plan.add(shape.outer * shape.inner, [=, this](const Frame& frame, Range units) {
    kernels::cumulate(*this, hub, shape, frame.at(input), frame.at(output), units);
  });
}

}  // namespace lanewise::ops
