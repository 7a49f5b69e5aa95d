#include "ops/conv.h"

#include <cmath>

#include "kernels/depthwise.h"
#include "kernels/gemm_blocks.h"
#include "kernels/patches.h"
#include "kernels/reduce.h"
#include "kernels/winograd.h"
#include "ops/checks.h"

namespace lanewise::ops {
namespace {

using kernels::Panels;
using kernels::Window;

/// What each way of convolving starts from.
struct BoundConv {
  Window window;
  size_t channels;
  Slot image;
  WeightLayout layout;
  Slot weights;
  EpiloguePlan epilogue;
};

void planDepthwise(Planner& plan, const BoundConv& conv) {
  plan.reserveWorkspace(kernels::depthwiseWorkspaceBytes(conv.window, conv.channels));
  plan.add(conv.window.outputLines(), [conv](const Frame& frame, Range lines) {
    const kernels::Depthwise problem{.window = conv.window,
                                     .channels = conv.channels,
                                     .input = frame.at<float>(conv.image),
                                     .weights = frame.at<float>(conv.weights),
                                     .finish = conv.epilogue.finish(frame),
                                     .output = frame.at<float>(conv.epilogue.target())};
    const size_t width = conv.window.width.output;
    for (size_t line = lines.begin; line < lines.end; ++line) {
      kernels::depthwise(problem, frame.workspace, {line, line + 1});
      conv.epilogue.apply(frame, {line * width, (line + 1) * width});
    }
  });
}

/// A matrix product for each group, whose rows are patches gathered one block at a time.
void planProducts(Planner& plan, const BoundConv& conv) {
  const Panels& panels = conv.layout.panels;
  const kernels::GemmBlocks blocks(conv.window.outputPixels(), panels);
  const bool gathers = !kernels::patchesArePixels(conv.window);
  const size_t rowStride = gathers ? kernels::patchStride(panels.depth) : conv.channels;
  if (gathers) plan.reserveWorkspace(checkedMultiply(blocks.mostRows(), rowStride, sizeof(float)));

  const size_t groups = conv.layout.matrices;
  plan.add(groups * blocks.units(), [=](const Frame& frame, Range units) {
    const size_t groupChannels = conv.channels / groups;
    const size_t filters = groups * panels.columns;
    auto* patches = reinterpret_cast<float*>(frame.workspace);
    blocks.forEach(units, [&](const kernels::GemmBlocks::Block& block) {
      const size_t group = block.matrix;
      const float* image = frame.at<float>(conv.image) + group * groupChannels;
      if (gathers && block.startsRows) {
        kernels::gatherPatches(conv.window, image, conv.channels, groupChannels, block.rows,
                               patches);
      }
      const size_t first = group * panels.columns;
      kernels::gemm(
          {.a = gathers ? patches : image + block.rows.begin * rowStride,
           .aStride = rowStride,
           .rows = block.rows.size(),
           .b = frame.at<float>(conv.weights) + group * conv.layout.panels.floats(),
           .layout = panels,
           .c = frame.at<float>(conv.epilogue.target()) + block.rows.begin * filters + first,
           .cStride = filters,
           .finish = conv.epilogue.finish(frame, first)},
          block.panels);
      const Range columns = panels.columnsOf(block.panels);
      conv.epilogue.apply(frame, block.rows, {first + columns.begin, first + columns.end});
    });
  });
}

/// A NaN or an infinity always reaches the sum.
bool sumIsFinite(const float* values, size_t count) {
  float sum = 0;
  kernels::reduce(kernels::Reduction::Sum, DType::Float32, {1, count, 1}, values, &sum, {0, 1});
  return std::isfinite(sum);
}

/// The side of the tiles to use, or zero for a direct convolution.
size_t chooseWinogradTile(const Conv& op, Inputs inputs) {
  const TensorInfo& weights = inputs[1];
  const Shape shape = weights.shape();
  const auto areOnes = [](const auto& list) {
    return std::ranges::all_of(list, [](int64_t n) { return n == 1; });
  };
  // With few channels or filters, the transforms cost more than they save.
  constexpr size_t kLeastChannels = 12;
  if (shape.size() != 4 || shape[1] != 3 || shape[2] != 3 ||
      std::min(shape[0], shape[3]) < kLeastChannels || op.groups != 1 ||
      !areOnes(op.window.strides) || !areOnes(op.window.dilations) ||
      weights.dtype != DType::Float32 || !weights.data ||
      !sumIsFinite(reinterpret_cast<const float*>(weights.data), weights.size())) {
    return 0;
  }
  // With few tiles, reading the larger weights takes longer than the arithmetic that they save.
  constexpr int64_t kLeastTiles = 12;
  const Dims result = op.inferResult(inputs);
  for (const int64_t tile : {4, 2}) {
    const Dim tiles = (result[0].isNumber() ? result[0] : 1) * ((result[1] + (tile - 1)) / tile) *
                      ((result[2] + (tile - 1)) / tile);
    if (!tiles.isNumber() || tiles.number() >= kLeastTiles) return toSize(tile);
  }
  return 0;
}

/// Stands in for Winograd, so that only the outputs that a NaN or an infinity touches get one. It
/// is rare, so it allocates what it needs.
void convolveDirectly(BoundConv conv, const Frame& frame) {
  const WeightLayout transformed = conv.layout;
  conv.layout = {.panels = {conv.window.taps() * conv.channels, transformed.panels.columns}};
  const TensorInfo weights(Tensor(DType::Float32, {conv.layout.floats()}));
  kernels::unpackWinograd(transformed.winogradTile, transformed.panels,
                          frame.at<float>(conv.weights), reinterpret_cast<float*>(weights.data));
  std::vector<const TensorInfo*> inputs(frame.inputs.begin(), frame.inputs.end());
  inputs[1] = &weights;
  conv.weights = Planner::input(1);

  Planner planner(inputs, frame.outputs);
  planProducts(planner, conv);
  const Plan plan = std::move(planner).finish();
  const Buffer workspace(plan.workspaceBytes);
  const Stage& stage = plan.stages[0];
  stage.run({inputs, frame.outputs, frame.scratch, workspace.data()}, {0, stage.units});
}

/// Adds a stage that looks for a NaN or an infinity in the image. Returns how to ask for its
/// answer.
auto planFinitenessCheck(Planner& plan, Slot image) {
  constexpr size_t kParts = 8;
  const Slot answers = plan.scratch(kParts, sizeof(bool));
  plan.add(kParts, [=, size = plan.inputs[0].size()](const Frame& frame, Range parts) {
    for (size_t part = parts.begin; part < parts.end; ++part) {
      const Range values = unitRange(part, divideUp(size, kParts), size);
      frame.at<bool>(answers)[part] =
          sumIsFinite(frame.at<float>(image) + values.begin, values.size());
    }
  });
  return [=](const Frame& frame) {
    return std::ranges::all_of(std::span(frame.at<bool>(answers), kParts), std::identity());
  };
}

/// Winograd's three steps, on one block whose matrices are at a given address.
struct WinogradSteps {
  BoundConv conv;
  kernels::Winograd winograd;

  using Block = kernels::Winograd::Block;

  void transformInput(const Frame& frame, const Block& block, Range tiles) const {
    winograd.transformInput(frame.at<float>(conv.image), block, tiles, frame.workspace);
  }

  void multiply(const Frame& frame, const Block& block, Range points) const {
    winograd.multiply(frame.at<float>(conv.weights), block, points);
  }

  void transformOutput(const Frame& frame, const Block& block, Range tiles) const {
    winograd.transformOutput(block, tiles, conv.epilogue.finish(frame),
                             frame.at<float>(conv.epilogue.target()), frame.workspace);
    winograd.forEachOutputRun(tiles, [&](Range pixels) { conv.epilogue.apply(frame, pixels); });
  }
};

void planWinograd(Planner& plan, const BoundConv& conv) {
  const kernels::Winograd winograd{conv.layout.winogradTile, conv.window, conv.layout.panels};
  const WinogradSteps steps{conv, winograd};
  const size_t points = kernels::winogradMatrices(winograd.tile);
  const auto isFinite = planFinitenessCheck(plan, conv.image);
  const auto addIfFinite = [&](size_t count, const auto& run) {
    plan.add(count, [=](const Frame& frame, Range units) {
      if (isFinite(frame)) run(frame, units);
    });
  };

  constexpr size_t kLeastBlocksToShare = 4;
  if (winograd.blocks() >= kLeastBlocksToShare) {
    plan.reserveWorkspace(checkedAdd(winograd.spareBytes(), winograd.blockBytes()));
    addIfFinite(winograd.blocks(), [=](const Frame& frame, Range blocks) {
      for (size_t index = blocks.begin; index < blocks.end; ++index) {
        const auto block = winograd.block(index, frame.workspace + winograd.spareBytes());
        steps.transformInput(frame, block, block.tiles);
        steps.multiply(frame, block, {0, points});
        steps.transformOutput(frame, block, block.tiles);
      }
    });
  } else {
    // Threads share each step instead, and so each reads only its part of the weights.
    plan.reserveWorkspace(winograd.spareBytes());
    const Slot matrices = plan.scratch(winograd.blockBytes(), 1);
    for (size_t index = 0; index < winograd.blocks(); ++index) {
      const auto addStep = [&](auto step, Range all) {
        addIfFinite(all.size(), [=](const Frame& frame, Range part) {
          (steps.*step)(frame, winograd.block(index, frame.at(matrices)),
                        {all.begin + part.begin, all.begin + part.end});
        });
      };
      addStep(&WinogradSteps::transformInput, winograd.tilesOf(index));
      addStep(&WinogradSteps::multiply, {0, points});
      addStep(&WinogradSteps::transformOutput, winograd.tilesOf(index));
    }
  }
  plan.add(1, [=](const Frame& frame, Range /*units*/) {
    if (!isFinite(frame)) convolveDirectly(conv, frame);
  });
}

}  // namespace

void checkGroups(int64_t groups, Dim count) {
  if (groups < 1 || std::cmp_greater(groups, kMaxSize) ||
      (count.isNumber() && count.number() % groups != 0)) {
    fail(ErrorCode::ShapeMismatch, "cannot divide ", count, " channels into ", groups, " groups");
  }
}

DType Conv::inferType(Inputs inputs) const {
  return requireFloat32Kernel(commonUnpackedType(inputs));
}

Dims Conv::inferResult(Inputs inputs) const {
  const Dims& weights = weightDims(inputs);
  Dims result = slideOver(window, inputs[0].dims, spatialDims(weights));
  checkGroups(groups, weights[0]);
  if (const Dim expected = weights.back() * groups; result.back().conflictsWith(expected)) {
    fail(ErrorCode::ShapeMismatch, "the weights take ", expected, " channels, but the input has ",
         result.back());
  }
  result.back() = weights[0];
  return result;
}

WeightLayout Conv::chooseLayout(Inputs inputs) const {
  const Shape weights = inputs[1].shape();
  const size_t filters = weights[0];
  const size_t depth = elementCount(std::span(weights).subspan(1));
  if (weights.back() == 1 && std::cmp_equal(filters, groups)) {
    return {.panels = {depth, filters, Panels::kDepthwiseWidth}, .transposed = true};
  }
  if (const size_t tile = chooseWinogradTile(*this, inputs); tile > 0) {
    return {.matrices = kernels::winogradMatrices(tile),
            .panels = {weights.back(), filters},
            .winogradTile = tile};
  }
  return {
      .matrices = toSize(groups), .panels = {depth, filters / toSize(groups)}, .transposed = true};
}

void Conv::prepare(Planner& plan) const {
  const EpiloguePlan after(plan, *this, EpiloguePlan::Use::FinishAndApply);
  const Shape image = plan.inputs[0].shape();
  const BoundConv conv{
      .window = bindWindow(window, image, after.shape(), spatialDims(weightDims(plan.inputs))),
      .channels = image.back(),
      .image = plan.inputAs(0, DType::Float32),
      .layout = layout(plan.inputs),
      .weights = packedWeights(plan),
      .epilogue = after,
  };
  plan.countMultiplyAdds(elementCount(after.shape()),
                         conv.window.taps() * conv.channels / toSize(groups));
  if (conv.layout.panels.width == Panels::kDepthwiseWidth) return planDepthwise(plan, conv);
  if (conv.layout.winogradTile > 0) return planWinograd(plan, conv);
  planProducts(plan, conv);
}

}  // namespace lanewise::ops
