#include "ops/block_matmul.h"

#include "kernels/block_weights.h"
#include "kernels/gemm.h"
#include "ops/checks.h"

namespace lanewise::ops {
namespace {

using kernels::Panels;

/// The operands, bound to shapes.
struct BoundBlocks {
  BoundBlocks(Planner& plan, const BlockMatMul& op)
      : matrix{nullptr, op.bits, op.depth, op.columns, op.blockSize},
        a(plan.inputAs(0, DType::Float32)),
        scales(plan.inputAs(2, DType::Float32)) {
    if (plan.inputs.optional(3)) zeroPoints = plan.inputAs(3, DType::Float32);
  }

  kernels::BlockWeights weights(const Frame& frame) const {
    kernels::BlockWeights weights = matrix;
    weights.data = frame.at<uint8_t>(Planner::input(1));
    weights.scales = frame.at<float>(scales);
    if (zeroPoints) weights.zeroPoints = frame.at<float>(*zeroPoints);
    return weights;
  }

  kernels::BlockWeights matrix;
  Slot a;
  Slot scales;
  std::optional<Slot> zeroPoints;
};

/// One row uses each weight once, so it takes them straight from their bits.
void planRow(Planner& plan, const BoundBlocks& bound, const EpiloguePlan& after) {
  constexpr size_t kUnitColumns = 64;
  plan.reserveWorkspace(checkedMultiply(bound.matrix.paddedDepth(), sizeof(float)));
  plan.add(divideUp(bound.matrix.columns, kUnitColumns), [=](const Frame& frame, Range units) {
    const kernels::BlockWeights weights = bound.weights(frame);
    auto* row = reinterpret_cast<float*>(frame.workspace);
    std::fill(std::copy_n(frame.at<float>(bound.a), weights.depth, row),
              row + weights.paddedDepth(), 0);
    const Range columns = units.scaled(kUnitColumns, weights.columns);
    kernels::multiplyRow(row, weights, columns, frame.at<float>(after.target()));
    after.apply(frame, {0, 1}, columns);
  });
}

/// Decodes one panel at a time, for as many rows as stay in the second-level cache.
void planPanels(Planner& plan, const BoundBlocks& bound, const EpiloguePlan& after, size_t rows) {
  constexpr size_t kUnitPanels = 16;
  constexpr size_t kUnitRows = 16 * kernels::kGemmRowStep;
  const Panels layout{bound.matrix.depth, bound.matrix.columns};
  const size_t columnUnits = divideUp(layout.count(), kUnitPanels);
  plan.reserveWorkspace(checkedMultiply(bound.matrix.paddedDepth(), layout.width, sizeof(float)));
  plan.add(divideUp(rows, kUnitRows) * columnUnits, [=](const Frame& frame, Range units) {
    const kernels::BlockWeights weights = bound.weights(frame);
    auto* decoded = reinterpret_cast<float*>(frame.workspace);
    for (size_t unit = units.begin; unit < units.end; ++unit) {
      const Range block = unitRange(unit / columnUnits, kUnitRows, rows);
      const Range panels = unitRange(unit % columnUnits, kUnitPanels, layout.count());
      for (size_t panel = panels.begin; panel < panels.end; ++panel) {
        const Range columns = layout.columnsOf({panel, panel + 1});
        kernels::decodePanel(weights, columns, decoded);
        kernels::gemm(
            {.a = frame.at<float>(bound.a) + block.begin * layout.depth,
             .aStride = layout.depth,
             .rows = block.size(),
             .b = decoded,
             .layout = {layout.depth, columns.size()},
             .c = frame.at<float>(after.target()) + block.begin * layout.columns + columns.begin,
             .cStride = layout.columns,
             .finish = after.finish(frame, columns.begin)},
            {0, 1});
      }
      after.apply(frame, block, layout.columnsOf(panels));
    }
  });
}

void requireCount(const TensorInfo* input, size_t count, std::string_view what) {
  if (input && product(input->dims).conflictsWith(count)) {
    fail(ErrorCode::ShapeMismatch, "expected ", count, " ", what, ", got ", *input);
  }
}

}  // namespace

DType BlockMatMul::inferType(Inputs inputs) const {
  if (inputs[1].dtype != DType::Uint8) {
    fail(ErrorCode::TypeMismatch, "expected weights packed in uint8, got ", inputs[1]);
  }
  requireFloat(inputs[2].dtype);
  if (const TensorInfo* zeroPoints = inputs.optional(3)) requireReal(zeroPoints->dtype);
  return requireFloat32Kernel(inputs[0].dtype);
}

Dims BlockMatMul::inferResult(Inputs inputs) const {
  const size_t blocks = checkedMultiply(columns, divideUp(depth, blockSize));
  requireCount(&inputs[1], checkedMultiply(blocks, blockSize / 8, bits), "bytes of weights");
  requireCount(&inputs[2], blocks, "scales");
  requireCount(inputs.optional(3), blocks, "zero points");
  Dims dims = inputs[0].dims;
  if (dims.empty() || dims.back().conflictsWith(depth)) {
    fail(ErrorCode::ShapeMismatch, "cannot multiply ", dims, " by ", Shape{depth, columns});
  }
  dims.back() = columns;
  return dims;
}

void BlockMatMul::prepare(Planner& plan) const {
  using enum EpiloguePlan::Use;
  const size_t results = elementCount(toShape(inferResult(plan.inputs)));
  plan.countMultiplyAdds(results, depth);
  const BoundBlocks bound(plan, *this);
  if (results == columns) return planRow(plan, bound, EpiloguePlan(plan, *this, Apply));
  planPanels(plan, bound, EpiloguePlan(plan, *this, FinishAndApply), results / columns);
}

}  // namespace lanewise::ops
