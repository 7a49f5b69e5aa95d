#include "kernels/copy.h"
#include "kernels/depthwise.h"
#include "kernels/gemm_blocks.h"
#include "kernels/patches.h"
#include "kernels/reduce.h"
#include "ops/conv_plan.h"

namespace lanewise::ops {
namespace {

using kernels::Depthwise;

/// Output lines, cut into pieces whose depthwise results stay in the nearest cache.
struct Pieces {
  size_t width;
  size_t pixels;

  explicit Pieces(const BoundConv& conv) : width(conv.window.width.output) {
    constexpr size_t kCachedFloats = 4096;
    pixels =
        roundUp(divideUp(kCachedFloats, std::max<size_t>(conv.channels, 1)), 2 * Depthwise::kStrip);
  }

  size_t across() const { return divideUp(width, pixels); }

  /// Calls `visit(line, xs, pixels)` for each piece, whose pixels are numbered through the batch.
  void forEach(Range units, const auto& visit) const {
    for (size_t unit = units.begin; unit < units.end; ++unit) {
      const size_t line = unit / across();
      const Range xs = unitRange(unit % across(), pixels, width);
      visit(line, xs, Range{line * width + xs.begin, line * width + xs.end});
    }
  }
};

}  // namespace

Stage productStage(Planner& plan, const BoundConv& conv, size_t parts) {
  const kernels::Panels& panels = conv.layout.panels;
  const size_t partRows = conv.window.outputPixels() / parts;
  const kernels::GemmBlocks blocks(partRows, panels);
  const bool gathers = !kernels::patchesArePixels(conv.window);
  const size_t rowStride = gathers ? kernels::patchStride(panels.depth) : conv.channels;
  if (gathers) plan.reserveWorkspace(checkedMultiply(blocks.mostRows(), rowStride, sizeof(float)));

  const size_t groups = conv.layout.matrices;
  const auto run = [=](const Frame& frame, Range units) {
    const size_t groupChannels = conv.channels / groups;
    const size_t filters = groups * panels.columns;
    auto* patches = reinterpret_cast<float*>(frame.workspace);
    blocks.forEach(units, [&](kernels::GemmBlocks::Block block) {
      const size_t group = block.matrix % groups;
      const size_t above = block.matrix / groups * partRows;
      block.rows = {above + block.rows.begin, above + block.rows.end};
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
           .b = frame.at<float>(conv.weights) + group * panels.floats(),
           .layout = panels,
           .c = frame.at<float>(conv.epilogue.target()) + block.rows.begin * filters + first,
           .cStride = filters,
           .finish = conv.epilogue.finish(frame, first, block.rows.begin),
           .isFinite = conv.layout.isFinite},
          block.panels);
      const Range columns = panels.columnsOf(block.panels);
      conv.epilogue.apply(frame, block.rows, {first + columns.begin, first + columns.end});
    });
  };
  return {parts * groups * blocks.units(), run};
}

void planProducts(Planner& plan, const BoundConv& conv) {
  // A line is a product of its own only if it is long, and the weights stay in cache meanwhile.
  constexpr size_t kLeastWidth = 48;
  constexpr size_t kMostWeights = 32 * 1024;
  const bool isLarge =
      std::max(plan.inputs[0].bytes(), plan.outputs[0].bytes()) >= kernels::kUncachedBytes;
  if (isLarge && conv.window.width.output >= kLeastWidth && conv.layout.floats() <= kMostWeights) {
    return plan.addByLines(conv.window, productStage(plan, conv, conv.window.outputLines()));
  }
  plan.add(productStage(plan, conv, 1));
}

void planDepthwise(Planner& plan, const BoundConv& conv) {
  const Pieces pieces(conv);
  plan.reserveWorkspace(Depthwise::workspaceBytes(conv.window, conv.channels));
  const auto run = [=](const Frame& frame, Range units) {
    const Depthwise kernel(conv.window, conv.channels, frame.at<float>(conv.image),
                           conv.epilogue.finish(frame), frame.workspace);
    pieces.forEach(units, [&](size_t line, Range xs, Range pixels) {
      kernel.run(frame.at<float>(conv.weights), line, xs,
                 frame.at<float>(conv.epilogue.target()) + pixels.begin * conv.channels);
      conv.epilogue.apply(frame, pixels);
    });
  };
  plan.addByLines(conv.window, {conv.window.outputLines() * pieces.across(), run});
}

void planFewFilters(Planner& plan, const BoundConv& conv) {
  const Pieces pieces(conv);
  const size_t pieceFloats = checkedMultiply(pieces.pixels, conv.channels + 1);
  plan.reserveWorkspace(checkedAdd(checkedMultiply(pieceFloats, sizeof(float)),
                                   Depthwise::workspaceBytes(conv.window, conv.channels)));
  const auto run = [=](const Frame& frame, Range units) {
    const size_t filters = conv.layout.matrices;
    auto* sums = reinterpret_cast<float*>(frame.workspace);
    float* terms = sums + pieces.pixels;
    const Depthwise kernel(conv.window, conv.channels, frame.at<float>(conv.image), {},
                           sums + pieceFloats);
    pieces.forEach(units, [&](size_t line, Range xs, Range pixels) {
      for (size_t filter = 0; filter < filters; ++filter) {
        kernel.run(frame.at<float>(conv.weights) + filter * conv.layout.panels.floats(), line, xs,
                   terms);
        kernels::reduce(kernels::Reduction::Sum, DType::Float32, {xs.size(), conv.channels, 1},
                        terms, sums, {0, xs.size()});
        kernels::copyItems(
            frame.workspace, sizeof(float),
            frame.at(conv.epilogue.target()) + (pixels.begin * filters + filter) * sizeof(float),
            static_cast<ptrdiff_t>(filters * sizeof(float)), xs.size(), sizeof(float));
      }
      conv.epilogue.apply(frame, pixels);
    });
  };
  plan.addByLines(conv.window, {conv.window.outputLines() * pieces.across(), run});
}

}  // namespace lanewise::ops
