#include "ops/conv.h"

#include "kernels/depthwise.h"
#include "kernels/gemm_blocks.h"
#include "kernels/patches.h"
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

/// Whether each patch is one input pixel, with none skipped, so the image is already the matrix.
bool patchesAreImage(const Window& window) {
  return std::ranges::all_of(std::array{window.depth, window.height, window.width}, [](auto axis) {
    return axis.kernel == 1 && axis.stride == 1 && axis.output == axis.input;
  });
}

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
  const bool gathers = !patchesAreImage(conv.window);
  const size_t rowStride = gathers ? kernels::patchStride(panels.depth) : conv.channels;
  if (gathers) plan.reserveWorkspace(checkedMultiply(blocks.mostRows(), rowStride, sizeof(float)));

  const size_t groups = conv.layout.matrices;
  plan.add(groups * blocks.count(), [=](const Frame& frame, Range units) {
    const size_t groupChannels = conv.channels / groups;
    const size_t filters = groups * panels.columns;
    auto* patches = reinterpret_cast<float*>(frame.workspace);
    for (size_t unit = units.begin; unit < units.end; ++unit) {
      const size_t group = unit / blocks.count();
      const auto block = blocks[unit % blocks.count()];
      const float* image = frame.at<float>(conv.image) + group * groupChannels;
      if (gathers && (unit == units.begin || block.panels.begin == 0)) {
        kernels::gatherPatches(conv.window, image, conv.channels, groupChannels, block.rows,
                               patches);
      }
      const size_t first = group * panels.columns;
      kernels::gemm(
          {.a = gathers ? patches : image + block.rows.begin * rowStride,
           .aStride = rowStride,
           .rows = block.rows.size(),
           .b = frame.at<float>(conv.weights) + group * conv.layout.matrixFloats(),
           .layout = panels,
           .c = frame.at<float>(conv.epilogue.target()) + block.rows.begin * filters + first,
           .cStride = filters,
           .finish = conv.epilogue.finish(frame, first)},
          block.panels);
      const Range columns = panels.columnsOf(block.panels);
      conv.epilogue.apply(frame, block.rows, {first + columns.begin, first + columns.end});
    }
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
  planProducts(plan, conv);
}

}  // namespace lanewise::ops
