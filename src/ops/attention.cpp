#include "ops/attention.h"

#include <cmath>

#include "kernels/gemm.h"
#include "kernels/normalize.h"
#include "kernels/pointwise.h"
#include "kernels/row_product.h"
#include "kernels/strided.h"
#include "ops/checks.h"

namespace lanewise::ops {
namespace {

using kernels::Panels;

enum Operand : uint8_t { Queries, Keys, Values, Mask };
constexpr size_t kResultOrder = 3;
constexpr size_t kBlockRows = 2 * kernels::kGemmRowStep;

/// The dimensions of the inputs as the formula sees them.
struct Problem {
  Dims batch;
  Dim rows;
  Dim depth;
  Dim length;
  Dim width;

  Problem(const Attention& op, Inputs inputs) {
    std::array<Dims, 3> dims;
    for (const Operand operand : {Queries, Keys, Values}) {
      if (!inputs.optional(operand)) continue;
      const auto& order = op.orders[operand];
      dims[operand] = order ? permuted(inputs[operand].dims, *order) : inputs[operand].dims;
    }
    auto [queries, keys, values] = dims;
    if (!inputs.optional(Values)) values = {Dim(), Dim()};
    depth = queries.pop_back();
    width = values.pop_back();
    const Dim keyCount = keys.pop_back();
    const Dim keyDepth = keys.pop_back();
    const Dim valueCount = values.pop_back();
    rows = queries.pop_back();

    batch = broadcast(queries, keys);
    batch.append(std::array{rows, keyCount});
    if (const TensorInfo* mask = inputs.optional(Mask)) batch = broadcast(batch, mask->dims);
    length = batch.pop_back();
    rows = batch.pop_back();
    batch = broadcast(batch, values);
    if (!inputs.optional(Values)) width = length;
    if (depth.conflictsWith(keyDepth) || length.conflictsWith(valueCount)) {
      fail(ErrorCode::ShapeMismatch, "queries ", dims[Queries], ", keys ", dims[Keys],
           " and values ", dims[Values], " do not fit");
    }
  }
};

/// A stack of matrices, broadcast over the batch.
struct Stack {
  Slot slot;
  Strides batchStrides;
  size_t rowStride = 0;
  size_t columnStride = 0;

  Stack(Slot slot, const Shape& shape, const std::optional<Axes>& order, size_t rank) : slot(slot) {
    const Strides own = broadcastStrides(shape, shape.size());
    batchStrides = Strides(rank - shape.size(), 0);
    batchStrides.append(order ? permuted(own, *order) : own);
    columnStride = batchStrides.pop_back();
    rowStride = batchStrides.pop_back();
  }
};

struct BoundAttention {
  Shape batch;
  size_t rows;
  Panels keyLayout;
  Panels valueLayout;
  std::array<std::optional<Stack>, 4> operands;
  Stack result;
  double scale;
  bool zeroMaskedRows;

  size_t length() const { return keyLayout.columns; }

  float* matrix(const Frame& frame, const Stack& stack, size_t index, size_t row = 0) const {
    return frame.at<float>(stack.slot) + kernels::offsetOf(index, batch, stack.batchStrides) +
           row * stack.rowStride;
  }

  kernels::MatrixView view(const Frame& frame, Operand operand, size_t index) const {
    const Stack& stack = *operands[operand];
    return {matrix(frame, stack, index), stack.rowStride, stack.columnStride};
  }

  void applyScale(float* values, size_t count) const {
    const kernels::ChainStep scaling{Function::Affine, scale};
    if (count > 0) {
      kernels::runChain({&scaling, 1}, DType::Float32, {values}, nullptr, values, count);
    }
  }

  /// Turns one query's scores into weights.
  void normalize(const Frame& frame, size_t index, size_t row, float* scores) const {
    if (length() == 0) return;
    if (operands[Mask]) {
      const kernels::ChainStep add{Function::Add};
      const kernels::RowOperand mask{matrix(frame, *operands[Mask], index, row),
                                     operands[Mask]->columnStride == 0};
      kernels::runChain({&add, 1}, DType::Float32, {scores}, &mask, scores, length());
    }
    kernels::softmax(false, DType::Float32, {1, length(), 1}, scores, scores, {0, 1});
    // One NaN reaches the whole row through the sum.
    if (zeroMaskedRows && std::isnan(scores[0])) std::fill_n(scores, length(), 0.0F);
  }

  /// As in decoding, where one query meets a long cache.
  bool readsInPlace() const {
    const auto hasDenseSide = [](const std::optional<Stack>& stack) {
      return !stack || stack->rowStride == 1 || stack->columnStride == 1;
    };
    return rows <= kernels::kMostUnpackedRows && hasDenseSide(operands[Keys]) &&
           hasDenseSide(operands[Values]);
  }

  size_t workspaceFloats() const {
    if (readsInPlace()) return length();
    return checkedAdd(checkedAdd(keyLayout.floats(), valueLayout.floats()),
                      checkedMultiply(kBlockRows, length()));
  }

  /// Where the scores of some rows go: to the workspace, unless they are the result.
  float* scoresAt(const Frame& frame, size_t index, size_t row) const {
    return operands[Values] ? reinterpret_cast<float*>(frame.workspace)
                            : matrix(frame, result, index, row);
  }

  void runInPlace(const Frame& frame, size_t index) const {
    for (size_t row = 0; row < rows; ++row) {
      float* scores = scoresAt(frame, index, row);
      kernels::multiplyRow(matrix(frame, *operands[Queries], index, row), view(frame, Keys, index),
                           keyLayout.depth, length(), scores);
      applyScale(scores, length());
      normalize(frame, index, row, scores);
      if (!operands[Values]) continue;
      kernels::multiplyRow(scores, view(frame, Values, index), length(), valueLayout.columns,
                           matrix(frame, result, index, row));
    }
  }

  void run(const Frame& frame, size_t index, Range blocks) const {
    if (readsInPlace()) return runInPlace(frame, index);
    float* keys = reinterpret_cast<float*>(frame.workspace) + kBlockRows * length();
    float* values = keys + keyLayout.floats();
    kernels::packPanels(keyLayout, view(frame, Keys, index), keys, {0, keyLayout.count()});
    if (operands[Values]) {
      kernels::packPanels(valueLayout, view(frame, Values, index), values,
                          {0, valueLayout.count()});
    }
    applyScale(keys, keyLayout.floats());

    for (size_t block = blocks.begin; block < blocks.end; ++block) {
      const Range range = unitRange(block, kBlockRows, rows);
      float* scores = scoresAt(frame, index, range.begin);
      kernels::gemm({.a = matrix(frame, *operands[Queries], index, range.begin),
                     .aStride = operands[Queries]->rowStride,
                     .rows = range.size(),
                     .b = keys,
                     .layout = keyLayout,
                     .c = scores,
                     .cStride = length()},
                    {0, keyLayout.count()});
      for (size_t row = 0; row < range.size(); ++row) {
        normalize(frame, index, range.begin + row, scores + row * length());
      }
      if (!operands[Values]) continue;
      kernels::gemm({.a = scores,
                     .aStride = length(),
                     .rows = range.size(),
                     .b = values,
                     .layout = valueLayout,
                     .c = matrix(frame, result, index, range.begin),
                     .cStride = result.rowStride},
                    {0, valueLayout.count()});
    }
  }
};

}  // namespace

DType Attention::inferType(Inputs inputs) const { return requireFloat32Kernel(commonType(inputs)); }

void Attention::infer(Inputs inputs, Outputs outputs) const {
  const Problem problem(*this, inputs);
  Dims dims = problem.batch;
  dims.append(std::array{problem.rows, problem.width});
  outputs[0].setDims(orders[kResultOrder] ? permuted(dims, *orders[kResultOrder]) : dims);
}

void Attention::prepare(Planner& plan) const {
  const Problem problem(*this, plan.inputs);
  const size_t rank = plan.outputs[0].rank();
  const size_t width = plan.inputs.optional(Values) ? toSize(problem.width) : 0;
  std::array<std::optional<Stack>, 4> operands;
  for (size_t index = 0; index < plan.inputs.size(); ++index) {
    if (!plan.inputs.optional(index)) continue;
    operands[index].emplace(plan.inputAs(index, DType::Float32), plan.inputs[index].shape(),
                            index == Mask ? std::nullopt : orders[index], rank);
  }
  const BoundAttention bound{.batch = toShape(problem.batch),
                             .rows = toSize(problem.rows),
                             .keyLayout = {toSize(problem.depth), toSize(problem.length)},
                             .valueLayout = {toSize(problem.length), width},
                             .operands = operands,
                             .result = {plan.outputAs(DType::Float32), plan.outputs[0].shape(),
                                        orders[kResultOrder].transform(inverted), rank},
                             .scale = scale,
                             .zeroMaskedRows = zeroMaskedRows};
  plan.reserveWorkspace(checkedMultiply(bound.workspaceFloats(), sizeof(float)));

  const size_t matrices = elementCount(bound.batch);
  const size_t blocks = divideUp(bound.rows, kBlockRows);
  plan.countMultiplyAdds(matrices * bound.rows, bound.length() * (toSize(problem.depth) + width));
  plan.add(matrices * blocks, [=](const Frame& frame, Range units) {
    forEachRow(units, blocks, [&](size_t index, Range range) { bound.run(frame, index, range); });
  });
}

}  // namespace lanewise::ops
