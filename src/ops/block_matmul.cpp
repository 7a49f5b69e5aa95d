#include "ops/block_matmul.h"

#include "kernels/block_product.h"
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

  /// Decodes one panel into the workspace, and multiplies some rows by it.
  void multiplyPanel(const Frame& frame, Range rows, Range columns, float* result,
                     const kernels::Finish& finish) const {
    auto* decoded = reinterpret_cast<float*>(frame.workspace);
    kernels::decodePanel(weights(frame), columns, decoded);
    kernels::gemm({.a = frame.at<float>(a) + rows.begin * matrix.depth,
                   .aStride = matrix.depth,
                   .rows = rows.size(),
                   .b = decoded,
                   .layout = {matrix.depth, columns.size()},
                   .c = result + rows.begin * matrix.columns + columns.begin,
                   .cStride = matrix.columns,
                   .finish = finish},
                  {0, 1});
  }

  kernels::BlockWeights matrix;
  Slot a;
  Slot scales;
  std::optional<Slot> zeroPoints;
};

/// Takes the weights straight from their bits: for rows that are rounded, or too few to pay for
/// decoding. A row that is not finite is computed again from decoded weights.
void planDirect(Planner& plan, const BoundBlocks& bound, const EpiloguePlan& after, size_t rows,
                bool rounds) {
  constexpr size_t kUnitColumns = 64;
  constexpr size_t kUnitRows = kernels::BlockProduct::kMostRows;
  const Slot arranged =
      plan.scratch(kernels::BlockProduct{bound.matrix, rows, rounds}.arrangedBytes(), 1);
  const Slot areFinite = plan.scratch(rows, sizeof(bool));
  const auto productIn = [=](const Frame& frame) {
    return kernels::BlockProduct{bound.weights(frame), rows, rounds, frame.at(arranged)};
  };
  plan.add(rows, [=](const Frame& frame, Range own) {
    for (size_t row = own.begin; row < own.end; ++row) {
      frame.at<bool>(areFinite)[row] =
          productIn(frame).arrange(row, frame.at<float>(bound.a) + row * bound.matrix.depth);
    }
  });

  const size_t width = bound.matrix.columns;
  const size_t columnUnits = divideUp(width, kUnitColumns);
  plan.add(divideUp(rows, kUnitRows) * columnUnits, [=](const Frame& frame, Range units) {
    auto* result = frame.at<float>(after.target());
    forEachRow(units, columnUnits, [&](size_t band, Range across) {
      const Range block = unitRange(band, kUnitRows, rows);
      const Range columns = across.scaled(kUnitColumns, width);
      productIn(frame).multiply(block, columns, result);
      for (size_t row = block.begin; row < block.end; ++row) {
        if (frame.at<bool>(areFinite)[row]) continue;
        for (size_t at = columns.begin; at < columns.end; ++at) {
          bound.multiplyPanel(frame, {row, row + 1}, {at, at + 1}, result, {});
        }
      }
      after.apply(frame, block, columns);
    });
  });
}

/// Decodes one panel at a time, for as many rows as stay in the second-level cache.
void planPanels(Planner& plan, const BoundBlocks& bound, const EpiloguePlan& after, size_t rows) {
  constexpr size_t kUnitPanels = 16;
  constexpr size_t kUnitRows = 16 * kernels::kGemmRowStep;
  const Panels layout{bound.matrix.depth, bound.matrix.columns};
  const size_t columnUnits = divideUp(layout.count(), kUnitPanels);
  plan.add(divideUp(rows, kUnitRows) * columnUnits, [=](const Frame& frame, Range units) {
    for (size_t unit = units.begin; unit < units.end; ++unit) {
      const Range block = unitRange(unit / columnUnits, kUnitRows, rows);
      const Range panels = unitRange(unit % columnUnits, kUnitPanels, layout.count());
      for (size_t panel = panels.begin; panel < panels.end; ++panel) {
        const Range columns = layout.columnsOf({panel, panel + 1});
        bound.multiplyPanel(frame, block, columns, frame.at<float>(after.target()),
                            after.finish(frame, columns.begin));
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
  plan.reserveWorkspace(
      checkedMultiply(bound.matrix.paddedDepth(), Panels::kGemmWidth, sizeof(float)));
  constexpr size_t kFewRows = 3;
  const size_t rows = results / columns;
  const bool rounds = mayRound && kernels::canRoundRows(bits);
  if (rounds || rows <= kFewRows) {
    planDirect(plan, bound, EpiloguePlan(plan, *this, Apply), rows, rounds);
  } else {
    planPanels(plan, bound, EpiloguePlan(plan, *this, FinishAndApply), rows);
  }
}

}  // namespace lanewise::ops
