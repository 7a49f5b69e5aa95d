#include "ops/integer_product.h"

#include "kernels/convert.h"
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
        target_(op.rounded.value_or(kernels::SumTarget{.dtype = plan.outputs[0].dtype})),
        groupRows_(elementCount(shape) / layout.columns()),
        scales_(plan.inputs.optional(Scales) ? plan.inputs[Scales].size() : 0) {
    target_.stride = layout.columns();
    if (target_.dtype == DType::Float32) {
      using enum EpiloguePlan::Use;
      const bool hasColumns = weightDims(op, plan.inputs).size() > 1;
      epilogue_.emplace(plan, op, hasColumns ? FinishAndApply : Afterwards);
    }
    if (op.isGrouped) {
      const size_t count = plan.inputs[ZeroPoint].size();
      groupRows_ /= count;
      scales_ /= count;
      scalesStep_ = scales_;
    }
    if (op.dynamic) groupRows_ /= runs_.emplace(plan, *op.dynamic).count;
    plan.countMultiplyAdds(elementCount(shape), layout.panels.depth);
  }

  /// The input from `offset` on, with the zero point that this row of the result has.
  kernels::Activations activations(const Frame& frame, size_t offset, size_t row) const {
    if (runs_) {
      return {frame.at<uint8_t>(runs_->bytes) + offset, false,
              static_cast<int32_t>(fitOf(frame, row)->zeroPoint)};
    }
    const TensorInfo& input = frame.inputs[Activations];
    const bool isSigned = input.dtype == DType::Int8;
    const uint8_t zeroPoint = frame.inputs.optional(ZeroPoint)
                                  ? frame.at<uint8_t>(Planner::input(ZeroPoint))[row / groupRows_]
                                  : 0;
    return {reinterpret_cast<const uint8_t*>(input.data) + offset, isSigned,
            isSigned ? static_cast<int8_t>(zeroPoint) : zeroPoint};
  }

  const std::byte* weights(const Frame& frame, size_t matrix) const {
    return frame.at(weights_) + matrix * layout.matrixBytes();
  }

  /// The result from this element on.
  kernels::SumTarget target(const Frame& frame, size_t row, size_t column) const {
    kernels::SumTarget target = target_;
    target.data = frame.at(epilogue_ ? epilogue_->target() : Planner::output()) +
                  (row * target.stride + column) * sizeOf(target.dtype);
    if (scales_ > 0) {
      const bool repeats = scales_ == 1;
      target.scales = {frame.at<float>(Planner::input(Scales)) + row / groupRows_ * scalesStep_ +
                           (repeats ? 0 : column),
                       repeats};
    }
    if (runs_) target.factor = fitOf(frame, row)->scale;
    if (frame.inputs.optional(Bias)) target.bias = frame.at<int32_t>(Planner::input(Bias)) + column;
    if (epilogue_) {
      const kernels::Finish finish = epilogue_->finish(frame, column);
      target.bias = finish.bias;
      target.low = finish.low;
      target.high = finish.high;
    }
    return target;
  }

  void applyEpilogue(const Frame& frame, Range rows, Range columns) const {
    if (epilogue_) epilogue_->apply(frame, rows, columns);
  }

  /// Cuts `rows` where the zero point or the scales change.
  void forEachGroup(Range rows, const auto& visit) const {
    forEachRow(rows, groupRows_, [&](size_t group, Range within) {
      visit(Range{group * groupRows_ + within.begin, group * groupRows_ + within.end});
    });
  }

  /// Multiplies the rows of `a` by some columns of a matrix, into the result from `row` and
  /// `column`.
  void multiply(const Frame& frame, kernels::Activations a, size_t aStride, size_t matrix,
                Range rows, Range columns, size_t column) const {
    kernels::integerGemm({a, aStride, rows.size(), weights(frame, matrix), layout.panels,
                          target(frame, rows.begin, column)},
                         columns, frame.workspace);
    applyEpilogue(frame, rows, {column + columns.begin, column + columns.end});
  }

  /// The same for rows of the input from `offset` on, whose zero point and scales may change from
  /// group to group.
  void multiplyGroups(const Frame& frame, size_t offset, size_t matrix, Range rows,
                      Range columns) const {
    const size_t depth = layout.panels.depth;
    const auto problemOf = [&](Range own) {
      return kernels::IntegerGemm{
          activations(frame, offset + (own.begin - rows.begin) * depth, own.begin),
          depth,
          own.size(),
          weights(frame, matrix),
          layout.panels,
          target(frame, own.begin, 0)};
    };
    // Short groups would make short tiles, and each would read all the weights.
    constexpr size_t kLeastRows = 24;
    const bool sharesSums = epilogue_ && groupRows_ < std::min(kLeastRows, rows.size());
    if (sharesSums) kernels::startIntegerGemm(problemOf(rows), columns, frame.workspace);
    if (sharesSums && runs_ && groupRows_ == 1) {
      kernels::finishIntegerGemm(problemOf(rows), columns, fitOf(frame, rows.begin));
    } else {
      forEachGroup(rows, [&](Range own) {
        if (sharesSums) return kernels::finishIntegerGemm(problemOf(own), columns);
        kernels::integerGemm(problemOf(own), columns, frame.workspace);
      });
    }
    applyEpilogue(frame, rows, columns);
  }

  const Shape shape;
  const IntegerWeights layout;

 private:
  const kernels::ByteFit* fitOf(const Frame& frame, size_t row) const {
    return frame.at<kernels::ByteFit>(runs_->fits) + row / groupRows_;
  }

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
  /// Without `isGrouped` or `dynamic`, all the rows are one group.
  size_t groupRows_;
  /// How many scales a group has, and how far on those of the next are.
  size_t scales_;
  size_t scalesStep_ = 0;
  std::optional<QuantizedRuns> runs_;
  std::optional<EpiloguePlan> epilogue_;
};

/// Cuts products into bands of rows. A unit of work is a few columns of a band, so that threads can
/// share even a product of one row, and units that run together are joined again.
class Bands {
 public:
  Bands(size_t rows, const kernels::IntegerPanels& layout) : rows_(rows), columns_(layout.columns) {
    // Enough rows to make up for streaming the weights, and for setting up each column.
    constexpr size_t kLeastRows = 48;
    constexpr size_t kCachedBytes = 32 * 1024;
    constexpr size_t kRowStep = 12;
    const size_t wanted = std::max(kCachedBytes / (layout.depth + columns_), kLeastRows);
    height_ = std::min(roundUp(divideUp(rows, std::max(rows / wanted, size_t{1})), kRowStep), rows);
  }

  /// In one product.
  size_t units() const { return divideUp(rows_, height_) * divideUp(columns_, kUnitColumns); }
  size_t height() const { return height_; }

  /// Calls `visit(product, rows, columns)`, where units are numbered through several products.
  void forEach(Range units, const auto& visit) const {
    const size_t count = divideUp(rows_, height_);
    forEachRow(units, divideUp(columns_, kUnitColumns), [&](size_t band, Range across) {
      visit(band / count, unitRange(band % count, height_, rows_),
            across.scaled(kUnitColumns, columns_));
    });
  }

 private:
  static constexpr size_t kUnitColumns = 8 * kernels::kIntegerPanelWidth;

  size_t rows_;
  size_t columns_;
  size_t height_;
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
  const Bands bands(rows, bound.layout.panels);
  plan.reserveWorkspace(kernels::integerGemmWorkspaceBytes(bound.layout.panels, bands.height()));

  plan.add(count * bands.units(),
           [=, leftStrides = stridesOf(left), rightStrides = stridesOf(right)](const Frame& frame,
                                                                               Range units) {
             bands.forEach(units, [&](size_t index, Range band, Range columns) {
               const size_t firstRow = index * rows;
               const size_t leftRow = kernels::offsetOf(index, batch, leftStrides) * rows;
               bound.multiplyGroups(frame, (leftRow + band.begin) * depth,
                                    kernels::offsetOf(index, batch, rightStrides),
                                    {firstRow + band.begin, firstRow + band.end}, columns);
             });
           });
}

void planDepthwise(Planner& plan, const BoundProduct& bound, const kernels::Window& window,
                   const kernels::DepthwiseLanes& lanes) {
  plan.reserveWorkspace(kernels::integerDepthwiseWorkspaceBytes(lanes, window));
  plan.add(window.outputLines(), [=](const Frame& frame, Range lines) {
    const size_t width = window.width.output;
    // Few enough lines to stay in the second-level cache while the kernel goes over their channels.
    constexpr size_t kCachedResults = 64 * 1024;
    const size_t step = divideUp(kCachedResults, width * lanes.channels);
    for (size_t line = lines.begin; line < lines.end; line += step) {
      bound.forEachGroup({line * width, std::min(line + step, lines.end) * width}, [&](Range rows) {
        kernels::integerDepthwise(
            {window, bound.activations(frame, 0, rows.begin), bound.weights(frame, 0), lanes,
             bound.target(frame, rows.begin, 0)},
            {rows.begin / width, rows.end / width}, frame.workspace);
        bound.applyEpilogue(frame, rows, {0, lanes.channels});
      });
    }
  });
}

/// A matrix product for each group, whose rows are patches gathered one band at a time.
void planPatches(Planner& plan, const BoundProduct& bound, const kernels::Window& window) {
  const kernels::IntegerPanels& panels = bound.layout.panels;
  const Bands bands(window.outputPixels(), panels);
  const size_t channels = plan.inputs[Activations].shape().back();
  const size_t groupChannels = channels / bound.layout.matrices;
  const bool gathers = panels.depth > 0 && !kernels::patchesArePixels(window);
  const size_t stride = gathers ? kernels::patchStride<uint8_t>(panels.depth) : channels;
  const size_t patchesAt = kernels::integerGemmWorkspaceBytes(panels, bands.height());
  plan.reserveWorkspace(
      checkedAdd(patchesAt, gathers ? checkedMultiply(bands.height(), stride) : 0));

  plan.add(bound.layout.matrices * bands.units(), [=](const Frame& frame, Range units) {
    auto* patches = reinterpret_cast<uint8_t*>(frame.workspace) + patchesAt;
    bands.forEach(units, [&](size_t group, Range band, Range columns) {
      if (!gathers && bound.layout.matrices == 1) {
        return bound.multiplyGroups(frame, band.begin * groupChannels, 0, band, columns);
      }
      bound.forEachGroup(band, [&](Range rows) {
        kernels::Activations a = bound.activations(frame, group * groupChannels, rows.begin);
        if (gathers) {
          kernels::gatherPatches(window, a.data, channels, groupChannels, rows,
                                 static_cast<uint8_t>(a.zeroPoint), patches);
        }
        a.data = gathers ? patches : a.data + rows.begin * stride;
        bound.multiply(frame, a, stride, group, rows, columns, group * bound.layout.panels.columns);
      });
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
    if (dynamic && data == Activations) continue;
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
  for (const Input index : {WeightZeroPoints, Scales}) {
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
