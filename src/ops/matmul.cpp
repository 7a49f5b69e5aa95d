#include "ops/matmul.h"

#include "kernels/gemm_blocks.h"
#include "kernels/row_product.h"
#include "ops/checks.h"

namespace lanewise::ops {
namespace {

/// An operand as a stack of matrices.
struct Stack {
  Dims batch;
  Dim rows;
  Dim columns;
};

Stack stackOf(const Dims& dims, bool vectorIsRow) {
  if (dims.size() == 1) return vectorIsRow ? Stack{{}, 1, dims[0]} : Stack{{}, dims[0], 1};
  return {dims.slice(0, dims.size() - 2), dims[dims.size() - 2], dims.back()};
}

/// The products to compute, and which matrix of each operand goes into each.
struct Products {
  Shape batch;
  Strides left;
  Strides right;
  size_t rows;
  size_t depth;
  size_t columns;

  Products(const Stack& a, const Stack& b)
      : batch(toShape(broadcast(a.batch, b.batch))),
        left(broadcastStrides(toShape(a.batch), batch.size())),
        right(broadcastStrides(toShape(b.batch), batch.size())),
        rows(toSize(a.rows)),
        depth(toSize(a.columns)),
        columns(toSize(b.columns)) {
    // Against a single right-hand matrix, the stack is one tall matrix.
    if (product(b.batch) == 1) rows *= elementCount(std::exchange(batch, {}));
  }

  size_t count() const { return elementCount(batch); }
  size_t leftIndex(size_t index) const { return kernels::offsetOf(index, batch, left); }
  size_t rightIndex(size_t index) const { return kernels::offsetOf(index, batch, right); }
};

void planPlain(Planner& plan, const Products& products, DType hub, Slot output) {
  const Slot a = plan.inputAs(0, hub);
  const Slot b = plan.inputAs(1, hub);
  plan.add(products.count() * products.rows, [=](const Frame& frame, Range units) {
    const auto& [batch, left, right, rows, depth, columns] = products;
    const size_t size = sizeOf(hub);
    for (size_t row = units.begin; row < units.end; ++row) {
      const size_t leftRow = products.leftIndex(row / rows) * rows + row % rows;
      kernels::multiplyRow(hub, frame.at(a) + leftRow * depth * size,
                           frame.at(b) + products.rightIndex(row / rows) * depth * columns * size,
                           depth, columns, frame.at(output) + row * columns * size);
    }
  });
}

}  // namespace

DType MatMul::inferType(Inputs inputs) const { return requireReal(commonUnpackedType(inputs)); }

Dims MatMul::inferResult(Inputs inputs) const {
  const Dims& left = inputs[0].dims;
  const Dims& right = weightDims(inputs);
  if (left.empty() || right.empty()) {
    fail(ErrorCode::ShapeMismatch, "expected vectors or matrices, got ", left, " and ", right);
  }
  const Stack a = stackOf(left, true);
  const Stack b = stackOf(right, false);
  if (a.columns.conflictsWith(b.rows)) {
    fail(ErrorCode::ShapeMismatch, "cannot multiply ", left, " by ", right, ": ", a.columns,
         " columns against ", b.rows, " rows");
  }
  Dims dims = broadcast(a.batch, b.batch);
  if (left.size() > 1) dims.push_back(a.rows);
  if (right.size() > 1) dims.push_back(b.columns);
  return dims;
}

WeightLayout MatMul::chooseLayout(Inputs inputs) const {
  const Stack b = stackOf(inputs[1].dims, false);
  return {.matrices = toSize(product(b.batch)), .panels = {toSize(b.rows), toSize(b.columns)}};
}

void MatMul::prepare(Planner& plan) const {
  using enum EpiloguePlan::Use;
  const Dims& right = weightDims(plan.inputs);
  const Products products(stackOf(plan.inputs[0].dims, true), stackOf(right, false));
  plan.countMultiplyAdds(products.count() * products.rows * products.columns, products.depth);

  const DType hub = hubOf(plan.inputs[0].dtype);
  if (hub != DType::Float32 || (!packed && products.rows <= kernels::kMostUnpackedRows)) {
    return planPlain(plan, products, hub, EpiloguePlan(plan, *this, Afterwards).target());
  }

  const EpiloguePlan after(plan, *this, right.size() > 1 ? AddFinishAndApply : Afterwards);
  const WeightLayout weights = layout(plan.inputs);
  const kernels::GemmBlocks blocks(products.rows, weights.panels);
  const Slot a = plan.inputAs(0, hub);
  const Slot b = packedWeights(plan);
  plan.add(products.count() * blocks.units(), [=](const Frame& frame, Range units) {
    blocks.forEach(units, [&](const kernels::GemmBlocks::Block& block) {
      const auto& [index, rows, panels, startsRows] = block;
      const size_t leftRow = products.leftIndex(index) * products.rows + rows.begin;
      const size_t row = index * products.rows + rows.begin;
      kernels::gemm({.a = frame.at<float>(a) + leftRow * products.depth,
                     .aStride = products.depth,
                     .rows = rows.size(),
                     .b = frame.at<float>(b) + products.rightIndex(index) * weights.panels.floats(),
                     .layout = weights.panels,
                     .c = frame.at<float>(after.target()) + row * products.columns,
                     .cStride = products.columns,
                     .finish = after.finish(frame, 0, row),
                     .isFinite = weights.isFinite},
                    panels);
      after.apply(frame, {row, row + rows.size()}, weights.panels.columnsOf(panels));
    });
  });
}

}  // namespace lanewise::ops
