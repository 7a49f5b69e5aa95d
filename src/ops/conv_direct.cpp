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

/// Computes and finishes some panels of one group. `product` says where the patches are.
void multiplyBlock(const BoundConv& conv, const Frame& frame, kernels::Gemm product, size_t group,
                   Range pixels, Range panels) {
  const kernels::Panels& layout = conv.layout.panels;
  const size_t first = group * layout.columns;
  product.rows = pixels.size();
  product.b = frame.at<float>(conv.weights) + group * layout.floats();
  product.layout = layout;
  product.cStride = conv.layout.matrices * layout.columns;
  product.c = frame.at<float>(conv.epilogue.target()) + pixels.begin * product.cStride + first;
  product.finish = conv.epilogue.finish(frame, first, pixels.begin);
  product.isFinite = conv.layout.isFinite;
  kernels::gemm(product, panels);
  const Range columns = layout.columnsOf(panels);
  conv.epilogue.apply(frame, pixels, {first + columns.begin, first + columns.end});
}

/// Patches overlap, so with few filters, gathering them takes a good share of the time. This copies
/// the lines under a run of outputs once, with their padding, and the product reads them in place.
void planLineProducts(Planner& plan, const BoundConv& conv) {
  const kernels::WindowAxis& width = conv.window.width;
  const kernels::GemmBlocks blocks(width.output, conv.layout.panels);
  const size_t columns =
      (blocks.mostRows() - 1) * width.stride + (width.kernel - 1) * width.dilation + 1;
  const size_t lineFloats = checkedMultiply(columns, conv.channels);
  plan.reserveWorkspace(
      checkedMultiply(conv.window.taps() / width.kernel, lineFloats, sizeof(float)));
  std::vector<size_t> offsets(conv.layout.panels.depth);
  for (size_t step = 0; step < offsets.size(); ++step) {
    const size_t tap = step / conv.channels;
    offsets[step] = tap / width.kernel * lineFloats +
                    tap % width.kernel * width.dilation * conv.channels + step % conv.channels;
  }

  const auto run = [=](const Frame& frame, Range units) {
    auto* lines = reinterpret_cast<float*>(frame.workspace);
    blocks.forEach(units, [&](const kernels::GemmBlocks::Block& block) {
      if (block.startsRows) {
        kernels::gatherLines(conv.window, frame.at<float>(conv.image), conv.channels, block.matrix,
                             block.rows.begin, columns, lines);
      }
      const size_t above = block.matrix * conv.window.width.output;
      multiplyBlock(conv, frame,
                    {.a = lines,
                     .aStride = conv.window.width.stride * conv.channels,
                     .aOffsets = offsets.data()},
                    0, {above + block.rows.begin, above + block.rows.end}, block.panels);
    });
  };
  plan.addByLines(conv.window, {conv.window.outputLines() * blocks.units(), run});
}

}  // namespace

Stage productStage(Planner& plan, const BoundConv& conv, size_t parts) {
  const kernels::Panels& panels = conv.layout.panels;
  const size_t partRows = conv.window.outputPixels() / parts;
  const kernels::GemmBlocks blocks(partRows, panels);
  const bool gathers = panels.depth > 0 && !kernels::patchesArePixels(conv.window);
  const size_t rowStride = gathers ? kernels::patchStride(panels.depth) : conv.channels;
  if (gathers) plan.reserveWorkspace(checkedMultiply(blocks.mostRows(), rowStride, sizeof(float)));

  const size_t groups = conv.layout.matrices;
  const auto run = [=](const Frame& frame, Range units) {
    const size_t groupChannels = conv.channels / groups;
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
      const float* rows = gathers ? patches : image + block.rows.begin * rowStride;
      multiplyBlock(conv, frame, {.a = rows, .aStride = rowStride}, group, block.rows,
                    block.panels);
    });
  };
  return {parts * groups * blocks.units(), run};
}

void planProducts(Planner& plan, const BoundConv& conv) {
  // A line is a product of its own only if it is long, and the weights stay in cache meanwhile.
  constexpr size_t kLeastWidth = 48;
  constexpr size_t kMostWeights = 32 * 1024;
  const kernels::Window& window = conv.window;
  const bool suitsLines =
      window.width.output >= kLeastWidth && conv.layout.floats() <= kMostWeights;
  const bool patchesOverlap =
      window.width.kernel > window.width.stride && window.width.dilation < kLeastWidth;
  if (suitsLines && patchesOverlap && conv.layout.matrices == 1 && conv.channels > 0) {
    return planLineProducts(plan, conv);
  }
  if (suitsLines &&
      std::max(plan.inputs[0].bytes(), plan.outputs[0].bytes()) >= kernels::kUncachedBytes) {
    return plan.addByLines(window, productStage(plan, conv, window.outputLines()));
  }
  plan.add(productStage(plan, conv, 1));
}

void planDepthwise(Planner& plan, BoundConv conv) {
  if (const size_t copies = conv.layout.panels.columns / conv.channels; copies > 1) {
    // Each channel has several filters, so it is repeated for each.
    const size_t count = plan.inputs[0].size();
    const Slot repeated = plan.scratch(checkedMultiply(count, copies), sizeof(float));
    const kernels::StridedCopy copy({count, copies}, {1, 0}, sizeof(float));
    plan.add(copy.units(), [=, image = conv.image](const Frame& frame, Range units) {
      copy.run(frame.at(image), frame.at(repeated), units);
    });
    conv.image = repeated;
    conv.channels *= copies;
  }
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
