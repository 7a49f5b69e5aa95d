#include <atomic>

#include "kernels/gemm.h"
#include "kernels/winograd.h"
#include "ops/conv_plan.h"

namespace lanewise::ops {
namespace {

using kernels::Winograd;

/// Few enough to stay in the second-level cache, and enough to repay streaming the weights.
constexpr size_t kBlockTiles = 2 * kernels::kGemmRowStep;
/// With fewer blocks than this, the whole image is one.
constexpr size_t kLeastBlocks = 4;

struct BoundWinograd {
  BoundConv conv;
  Winograd winograd;
  Slot flag;

  /// Whether a NaN or an infinity has spoilt a tile.
  std::atomic_ref<bool> isSpoilt(const Frame& frame) const {
    return std::atomic_ref(*frame.at<bool>(flag));
  }

  void transformInput(const Frame& frame, const Winograd::Block& block, Range tiles) const {
    winograd.transformInput(frame.at<float>(conv.image), block, tiles, frame.workspace);
  }

  void transformOutput(const Frame& frame, const Winograd::Block& block, Range tiles) const {
    if (!winograd.transformOutput(block, tiles, conv.epilogue.finish(frame),
                                  frame.at<float>(conv.epilogue.target()), frame.workspace)) {
      isSpoilt(frame) = true;
    }
    winograd.forEachOutputRun(tiles, [&](Range pixels) { conv.epilogue.apply(frame, pixels); });
  }
};

using Shared = std::shared_ptr<const BoundWinograd>;

/// The weights are transformed first, and then each thread takes whole blocks.
void planBlocks(Planner& plan, const Shared& bound) {
  const Winograd& winograd = bound->winograd;
  const Slot transformed =
      plan.scratch(winograd.layout.floats(), Winograd::kPoints * sizeof(float));
  plan.add(winograd.layout.count(), [=](const Frame& frame, Range panels) {
    bound->winograd.transformWeights(frame.at<float>(bound->conv.weights),
                                     frame.at<float>(transformed), panels);
  });

  const size_t matrices = winograd.workspaceBytes();
  plan.reserveWorkspace(checkedAdd(matrices, winograd.blockBytes(kBlockTiles)));
  plan.add(divideUp(winograd.tiles(), kBlockTiles), [=](const Frame& frame, Range blocks) {
    for (size_t index = blocks.begin; index < blocks.end; ++index) {
      const Winograd::Block block{unitRange(index, kBlockTiles, bound->winograd.tiles()),
                                  reinterpret_cast<float*>(frame.workspace + matrices)};
      bound->transformInput(frame, block, block.tiles);
      bound->winograd.multiply(frame.at<float>(transformed), block);
      bound->transformOutput(frame, block, block.tiles);
    }
  });
}

/// Threads share each step, and so each reads only its part of the weights.
void planOneBlock(Planner& plan, const Shared& bound) {
  const Winograd& winograd = bound->winograd;
  const size_t tiles = winograd.tiles();
  const Slot matrices = plan.scratch(winograd.blockBytes(tiles), 1);
  const auto blockIn = [=](const Frame& frame) {
    return Winograd::Block{{0, tiles}, frame.at<float>(matrices)};
  };
  plan.reserveWorkspace(winograd.workspaceBytes());
  plan.add(tiles, [=](const Frame& frame, Range part) {
    bound->transformInput(frame, blockIn(frame), part);
  });
  plan.add(winograd.layout.count(), [=](const Frame& frame, Range panels) {
    bound->winograd.transformAndMultiply(frame.at<float>(bound->conv.weights), blockIn(frame),
                                         panels, frame.workspace);
  });
  plan.add(tiles, [=](const Frame& frame, Range part) {
    bound->transformOutput(frame, blockIn(frame), part);
  });
}

}  // namespace

bool winogradPays(const kernels::Window& window, size_t channels, size_t filters) {
  const auto& [batch, depth, height, width] = window;
  const auto suits = [](const kernels::WindowAxis& axis) {
    return axis.kernel == 3 && axis.stride == 1 && axis.dilation == 1;
  };
  if (!depth.isAbsent() || !suits(height) || !suits(width)) return false;
  // Both sides count multiply-adds for each pair of a channel and a filter. Transforming a weight
  // costs about as much as three tiles do, and a value of the image as much as six filters do.
  const double transforms = 6.0 / channels + 6.0 / filters;
  return Winograd::kPoints * (Winograd{window}.tiles() * (1 + transforms) + 3) <
         9.0 * window.outputPixels();
}

void planWinograd(Planner& plan, const BoundConv& conv) {
  const auto bound = std::make_shared<const BoundWinograd>(
      conv, Winograd{conv.window, {conv.channels, conv.layout.panels.columns}},
      plan.scratch(1, sizeof(bool)));
  plan.add(1, [=](const Frame& frame, Range /*units*/) { bound->isSpoilt(frame) = false; });
  (bound->winograd.tiles() >= kLeastBlocks * kBlockTiles ? planBlocks : planOneBlock)(plan, bound);

  // Computed again directly, only the outputs that a NaN or an infinity touches get one.
  plan.add(1, [=, direct = productStage(plan, conv, 1)](const Frame& frame, Range /*units*/) {
    if (bound->isSpoilt(frame)) direct.run(frame, {0, direct.units});
  });
}

}  // namespace lanewise::ops
