#include "ops/integer_product.h"

#include "kernels/convert.h"
#include "kernels/gemm_blocks.h"
#include "kernels/patches.h"
#include "kernels/strided.h"
#include "ops/checks.h"

namespace lanewise::ops {
namespace {

using enum IntegerProduct::Input;

const Dims& weightDims(const IntegerProduct& op, Inputs inputs) {
  return op.packed ? op.packed->sourceDims : inputs[Weights].dims;
}

/// The operands and the result, bound to shapes. It sees the result as rows along its last axis.
class BoundProduct {
 public:
  BoundProduct(Planner& plan, const IntegerProduct& op)
      : shape(toShape(op.inferResult(plan.inputs))),
        layout(op.packed ? op.packed->layout : op.layoutFor(plan.inputs[Weights].shape())),
        weights_(op.packed ? Planner::input(Weights) : packEachRun(plan)),
        target_(op.rounded.value_or(kernels::SumTarget{.dtype = plan.outputs[0].dtype})) {
    target_.stride = layout.columns();
    if (target_.dtype == DType::Float32) {
      using enum EpiloguePlan::Use;
      const bool hasColumns = weightDims(op, plan.inputs).size() > 1;
      epilogue_.emplace(plan, op, hasColumns ? FinishAndApply : Afterwards);
    }
    if (op.isGrouped) {
      const size_t count = plan.inputs[ZeroPoint].size();
      groups_ = {.size = elementCount(shape) / layout.columns() / count,
                 .scaleStride = plan.inputs[Scales].size() / count};
    }
    plan.countMultiplyAdds(elementCount(shape), layout.panels.depth);
  }

  static kernels::Activations activations(const Frame& frame, size_t offset) {
    int32_t zeroPoint = 0;
    if (const TensorInfo* given = frame.inputs.optional(ZeroPoint)) {
      kernels::convert(given->dtype, given->data, DType::Int32, &zeroPoint, 1);
    }
    const TensorInfo& input = frame.inputs[Activations];
    return {reinterpret_cast<const uint8_t*>(input.data) + offset, input.dtype == DType::Int8,
            zeroPoint};
  }

  const std::byte* weights(const Frame& frame, size_t matrix) const {
    return frame.at(weights_) + matrix * layout.matrixBytes();
  }

  /// The result from this element on.
  kernels::SumTarget target(const Frame& frame, size_t row, size_t column) const {
    const auto byColumn = [&](size_t index) -> kernels::RowOperand {
      const TensorInfo* list = frame.inputs.optional(index);
      if (!list) return {};
      const bool isGrouped = index == Scales && groups_.size > 0;
      const bool repeats = isGrouped ? groups_.scaleStride == 1 : product(list->dims) == 1;
      return {list->data + (repeats ? 0 : column * sizeof(float)), repeats};
    };
    kernels::SumTarget target = target_;
    target.data = frame.at(epilogue_ ? epilogue_->target() : Planner::output()) +
                  (row * target.stride + column) * sizeOf(target.dtype);
    target.scales = byColumn(Scales);
    target.bias = byColumn(Bias);
    if (epilogue_) {
      const kernels::Finish finish = epilogue_->finish(frame, column);
      target.bias = {finish.bias};
      target.low = finish.low;
      target.high = finish.high;
    }
    return target;
  }

  void applyEpilogue(const Frame& frame, Range rows, Range columns) const {
    if (epilogue_) epilogue_->apply(frame, rows, columns);
  }

  /// Multiplies the rows of `a` by some panels of a matrix, into the result from `row` and
  /// `column`.
  void multiply(const Frame& frame, kernels::Activations a, size_t aStride, size_t matrix,
                Range rows, Range panels, size_t column) const {
    kernels::RowGroups groups = groups_;
    groups.firstRow = rows.begin;
    if (groups.size > 0) groups.zeroPoints = frame.at<uint8_t>(Planner::input(ZeroPoint));
    kernels::integerGemm({a, aStride, rows.size(), weights(frame, matrix), layout.panels,
                          target(frame, rows.begin, column), groups},
                         panels, frame.workspace);
    const Range columns = layout.panels.panels().columnsOf(panels);
    applyEpilogue(frame, rows, {column + columns.begin, column + columns.end});
  }

  const Shape shape;
  const IntegerWeights layout;

 private:
  Slot packEachRun(Planner& plan) const {
    const Slot zeroPoints = plan.scratch(layout.columns(), sizeof(int32_t));
    const Slot packed = plan.scratch(layout.bytes(), 1);
    plan.add(1, [=, columns = layout.columns()](const Frame& frame, Range /*units*/) {
      spreadZeroPoints(frame.inputs.optional(WeightZeroPoints), frame.at<int32_t>(zeroPoints),
                       columns);
    });
    plan.add(layout.matrices, [=, layout = layout](const Frame& frame, Range units) {
      const TensorInfo& source = frame.inputs[Weights];
      layout.pack({source.data, source.dtype, frame.at<int32_t>(zeroPoints)}, frame.at(packed),
                  units);
    });
    return packed;
  }

  Slot weights_;
  kernels::SumTarget target_;
  kernels::RowGroups groups_;
  std::optional<EpiloguePlan> epilogue_;
};

void planMatMul(Planner& plan, const BoundProduct& bound, const Dims& right) {
  const Dims& left = plan.inputs[Activations].dims;
  const auto batchOf = [](const Dims& dims) {
    return dims.slice(0, std::max<size_t>(dims.size(), 2) - 2);
  };
  // Against a single matrix of weights, the stack is one tall matrix.
  const bool isTall = bound.layout.matrices == 1;
  const Shape batch = isTall ? Shape() : toShape(broadcast(batchOf(left), batchOf(right)));
  const auto stridesOf = [&](const Dims& dims) {
    return isTall ? Strides() : broadcastStrides(toShape(batchOf(dims)), batch.size());
  };
  const size_t count = elementCount(batch);
  const size_t rows = elementCount(bound.shape) / count / bound.layout.columns();
  const size_t depth = bound.layout.panels.depth;
  const kernels::GemmBlocks blocks(rows, bound.layout.panels.panels());
  plan.reserveWorkspace(kernels::integerGemmWorkspaceBytes(bound.layout.panels, blocks.mostRows()));

  plan.add(count * blocks.units(), [=, leftStrides = stridesOf(left),
                                    rightStrides = stridesOf(right)](const Frame& frame,
                                                                     Range units) {
    blocks.forEach(units, [&](const kernels::GemmBlocks::Block& block) {
      const size_t index = block.matrix;
      const size_t leftRow = kernels::offsetOf(index, batch, leftStrides) * rows + block.rows.begin;
      bound.multiply(frame, BoundProduct::activations(frame, leftRow * depth), depth,
                     kernels::offsetOf(index, batch, rightStrides),
                     {index * rows + block.rows.begin, index * rows + block.rows.end}, block.panels,
                     0);
    });
  });
}

void planDepthwise(Planner& plan, const BoundProduct& bound, const kernels::Window& window,
                   const kernels::DepthwiseLanes& lanes) {
  plan.reserveWorkspace(kernels::integerDepthwiseWorkspaceBytes(lanes, window));
  plan.add(window.outputLines(), [=](const Frame& frame, Range lines) {
    const kernels::IntegerDepthwise problem{window, BoundProduct::activations(frame, 0),
                                            bound.weights(frame, 0), lanes,
                                            bound.target(frame, 0, 0)};
    const size_t width = window.width.output;
    for (size_t line = lines.begin; line < lines.end; ++line) {
      kernels::integerDepthwise(problem, line, frame.workspace);
      bound.applyEpilogue(frame, {line * width, (line + 1) * width}, {0, lanes.channels});
    }
  });
}

/// A matrix product for each group, whose rows are patches gathered one block at a time.
void planPatches(Planner& plan, const BoundProduct& bound, const kernels::Window& window) {
  const kernels::IntegerPanels& panels = bound.layout.panels;
  const kernels::GemmBlocks blocks(window.outputPixels(), panels.panels());
  const size_t channels = plan.inputs[Activations].shape().back();
  const size_t groupChannels = channels / bound.layout.matrices;
  const bool gathers = !kernels::patchesArePixels(window);
  const size_t stride = gathers ? kernels::patchStride<uint8_t>(panels.depth) : channels;
  const size_t patchesAt = kernels::integerGemmWorkspaceBytes(panels, blocks.mostRows());
  plan.reserveWorkspace(
      checkedAdd(patchesAt, gathers ? checkedMultiply(blocks.mostRows(), stride) : 0));

  plan.add(bound.layout.matrices * blocks.units(), [=](const Frame& frame, Range units) {
    auto* patches = reinterpret_cast<uint8_t*>(frame.workspace) + patchesAt;
    blocks.forEach(units, [&](const kernels::GemmBlocks::Block& block) {
      const size_t group = block.matrix;
      kernels::Activations a = BoundProduct::activations(frame, group * groupChannels);
      if (gathers && block.startsRows) {
        kernels::gatherPatches(window, a.data, channels, groupChannels, block.rows,
                               static_cast<uint8_t>(a.zeroPoint), patches);
      }
      a.data = gathers ? patches : a.data + block.rows.begin * stride;
      bound.multiply(frame, a, stride, group, block.rows, block.panels,
                     group * bound.layout.panels.columns);
    });
  });
}

}  // namespace

void spreadZeroPoints(const TensorInfo* given, int32_t* zeroPoints, size_t columns) {
  if (columns == 0) return;
  const size_t count = given ? toSize(product(given->dims)) : 0;
  if (given) kernels::convert(given->dtype, given->data, DType::Int32, zeroPoints, count);
  std::fill(zeroPoints + count, zeroPoints + columns, given ? zeroPoints[0] : 0);
}

OperatorTraits IntegerProduct::traits() const {
  return {.name = conv() ? "IntegerConv" : "IntegerMatMul"};
}

DType IntegerProduct::inferType(Inputs inputs) const {
  for (const auto [data, zero] :
       {std::array{Activations, ZeroPoint}, {Weights, WeightZeroPoints}}) {
    const DType dtype = inputs[data].dtype;
    if (!isByte(dtype)) fail(ErrorCode::TypeMismatch, "expected int8 or uint8, got ", dtype);
    if (const TensorInfo* zeroPoint = inputs.optional(zero);
        zeroPoint && zeroPoint->dtype != dtype) {
      fail(ErrorCode::TypeMismatch, "expected a zero point of ", dtype, ", got ", *zeroPoint);
    }
  }
  if (rounded) return rounded->dtype;
  return inputs.optional(Scales) ? DType::Float32 : DType::Int32;
}

Dims IntegerProduct::inferResult(Inputs inputs) const {
  TensorInfo weights;
  weights.setDims(weightDims(*this, inputs));
  const std::vector<const TensorInfo*> operands{&inputs[Activations], &weights};
  const Dims result = dynamic_cast<const FusingOperator&>(*real).inferResult(operands);
  // The operator that this was copied from has checked what one group gets.
  if (isGrouped) return result;

  if (const TensorInfo* zeroPoint = inputs.optional(ZeroPoint)) requireOneElement(*zeroPoint);
  const Dim columns = weights.rank() > 1 ? result.back() : 1;
  for (const Input index : {WeightZeroPoints, Scales, Bias}) {
    const TensorInfo* list = inputs.optional(index);
    if (list && product(list->dims).conflictsWith(1) &&
        product(list->dims).conflictsWith(columns)) {
      fail(ErrorCode::ShapeMismatch, "expected one value or ", columns, ", got ", *list);
    }
  }
  return result;
}

IntegerWeights IntegerProduct::layoutFor(const Shape& weights) const {
  const Conv* conv = this->conv();
  return conv ? IntegerWeights::ofFilters(weights, toSize(conv->groups))
              : IntegerWeights::ofMatrices(weights);
}

void IntegerProduct::prepare(Planner& plan) const {
  const BoundProduct bound(plan, *this);
  const Dims& weights = weightDims(*this, plan.inputs);
  const Conv* conv = this->conv();
  if (!conv) return planMatMul(plan, bound, weights);
  const kernels::Window window =
      bindWindow(conv->window, plan.inputs[Activations].shape(), bound.shape, spatialDims(weights));
  if (const auto& lanes = bound.layout.depthwise) return planDepthwise(plan, bound, window, *lanes);
  planPatches(plan, bound, window);
}

}  // namespace lanewise::ops
