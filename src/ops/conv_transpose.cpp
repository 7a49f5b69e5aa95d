#include "ops/conv_transpose.h"

#include "base/load_budget.h"
#include "kernels/copy.h"
#include "kernels/gemm_blocks.h"
#include "kernels/patches.h"
#include "ops/checks.h"
#include "ops/conv.h"
#include "ops/conv_plan.h"

namespace lanewise::ops {
namespace {

/// Whether each output pixel is in exactly one patch, as in upsampling.
bool patchesTile(const kernels::Window& window) {
  return window.depth.isAbsent() &&
         std::ranges::all_of(std::array{window.height, window.width}, [](auto axis) {
           return axis.stride == axis.kernel && axis.dilation == 1 && axis.padBefore == 0 &&
                  axis.input == uint64_t{axis.output} * axis.kernel;
         });
}

/// Where patches tile the output, nothing is summed: each block goes straight to its place.
void planTiles(Planner& plan, const BoundConv& conv) {
  constexpr size_t kCachedFloats = 4096;
  const kernels::Panels& panels = conv.layout.panels;
  const size_t blockPixels =
      roundUp(divideUp(kCachedFloats, panels.columns), kernels::kGemmRowStep);
  const size_t blocksAcross = divideUp(conv.window.width.output, blockPixels);
  plan.reserveWorkspace(checkedMultiply(blockPixels + 1, panels.paddedColumns(), sizeof(float)));
  plan.add(conv.window.outputLines() * blocksAcross, [=](const Frame& frame, Range units) {
    const auto& [batch, depth, height, width] = conv.window;
    const auto pixelBytes = static_cast<ptrdiff_t>(conv.epilogue.shape().back() * sizeof(float));
    const ptrdiff_t runBytes = pixelBytes * static_cast<ptrdiff_t>(width.kernel);
    auto* tapBiases = reinterpret_cast<float*>(frame.workspace);
    float* patches = tapBiases + panels.paddedColumns();
    kernels::Finish finish = conv.epilogue.finish(frame);
    if (finish.bias) {
      kernels::copyItems(reinterpret_cast<const std::byte*>(std::exchange(finish.bias, tapBiases)),
                         0, frame.workspace, pixelBytes, conv.window.taps(), pixelBytes);
    }
    for (size_t unit = units.begin; unit < units.end; ++unit) {
      const size_t line = unit / blocksAcross;
      const Range xs = unitRange(unit % blocksAcross, blockPixels, width.output);
      kernels::gemm(
          {.a = frame.at<float>(conv.image) + (line * width.output + xs.begin) * conv.channels,
           .aStride = conv.channels,
           .rows = xs.size(),
           .b = frame.at<float>(conv.weights),
           .layout = panels,
           .c = patches,
           .cStride = panels.columns,
           .finish = finish},
          {0, panels.count()});
      for (size_t y = 0; y < height.kernel; ++y) {
        const size_t first = (line * height.kernel + y) * width.input + xs.begin * width.kernel;
        kernels::copyItems(reinterpret_cast<std::byte*>(patches) + y * runBytes,
                           runBytes * static_cast<ptrdiff_t>(height.kernel),
                           frame.at(conv.epilogue.target()) + first * pixelBytes, runBytes,
                           xs.size(), runBytes);
        conv.epilogue.apply(frame, {first, first + xs.size() * width.kernel});
      }
    }
  });
}

/// First each input pixel becomes the patch that it adds to the output, and then those are summed.
void planOverlaps(Planner& plan, const BoundConv& conv) {
  const kernels::Panels& panels = conv.layout.panels;
  const size_t groups = conv.layout.matrices;
  const size_t pixels = conv.window.outputPixels();
  const size_t rowFloats = checkedMultiply(groups, panels.columns);
  const kernels::GemmBlocks blocks(pixels, panels);
  const Slot patches = plan.scratch(checkedMultiply(pixels, rowFloats), sizeof(float));
  plan.add(groups * blocks.units(), [=](const Frame& frame, Range units) {
    blocks.forEach(units, [&](const kernels::GemmBlocks::Block& block) {
      const size_t group = block.matrix;
      kernels::gemm(
          {.a = frame.at<float>(conv.image) + block.rows.begin * conv.channels +
                group * panels.depth,
           .aStride = conv.channels,
           .rows = block.rows.size(),
           .b = frame.at<float>(conv.weights) + group * panels.floats(),
           .layout = panels,
           .c = frame.at<float>(patches) + block.rows.begin * rowFloats + group * panels.columns,
           .cStride = rowFloats},
          block.panels);
    });
  });

  // Each line of the result looks through the whole kernel, whatever it then finds to add.
  LoadBudget::spendOperations(conv.window.inputLines(), conv.window.taps());
  plan.add(conv.window.inputLines(), [=](const Frame& frame, Range lines) {
    const EpiloguePlan& after = conv.epilogue;
    const size_t width = conv.window.width.input;
    for (size_t line = lines.begin; line < lines.end; ++line) {
      kernels::scatterPatches(conv.window, frame.at<float>(patches), groups,
                              after.shape().back() / groups, after.finish(frame),
                              frame.at<float>(after.target()), {line, line + 1});
      after.apply(frame, {line * width, (line + 1) * width});
    }
  });
}

}  // namespace

DType ConvTranspose::inferType(Inputs inputs) const {
  return requireFloat32Kernel(commonUnpackedType(inputs));
}

/// The length of the output before padding is cut from it.
Dim ConvTranspose::naturalLength(const SlidingAxis& sliding, size_t axis, Dim input) const {
  const int64_t extra = outputPadding.empty() ? 0 : checkedDimension(outputPadding[axis]);
  return input * sliding.stride + (sliding.span + (extra - sliding.stride));
}

Dims ConvTranspose::inferResult(Inputs inputs) const {
  const Dims& weights = weightDims(inputs);
  const Dims kernel = spatialDims(weights);
  Dims result = inputs[0].dims;
  checkGroups(groups, weights[0]);
  if (result.size() != weights.size() || result.back().conflictsWith(weights[0])) {
    fail(ErrorCode::ShapeMismatch, "weights ", weights, " do not fit the input ", result);
  }
  const TensorInfo* lengths = inputs.optional(2);
  const Dims unknown(kernel.size(), Dim());
  const Dims wanted = lengths ? lengths->elementsAsDims().value_or(unknown) : unknown;
  if (wanted.size() != kernel.size() ||
      (!outputPadding.empty() && outputPadding.size() != kernel.size())) {
    fail(ErrorCode::InvalidArgument, "expected an output shape and padding for ", kernel.size(),
         " axes, got ", wanted, " and ", outputPadding);
  }

  for (size_t axis = 0; axis < kernel.size(); ++axis) {
    const SlidingAxis sliding(window, axis, kernel);
    Dim& length = result[1 + axis];
    if (lengths) {
      length = wanted[axis];
    } else if (window.autoPad == AutoPad::Explicit) {
      length = naturalLength(sliding, axis, length) - (sliding.padBefore + sliding.padAfter);
    } else {
      length = length * sliding.stride;
    }
  }
  result.back() = weights.back() * groups;
  return result;
}

WeightLayout ConvTranspose::chooseLayout(Inputs inputs) const {
  const Shape weights = inputs[1].shape();
  return {.matrices = toSize(groups),
          .panels = {weights[0] / toSize(groups), elementCount(std::span(weights).subspan(1))}};
}

void ConvTranspose::prepare(Planner& plan) const {
  const EpiloguePlan after(plan, *this, EpiloguePlan::Use::FinishAndApply);
  const Shape image = plan.inputs[0].shape();
  const Dims kernel = spatialDims(weightDims(plan.inputs));
  // Automatic padding is cut from the natural length, which includes the output padding.
  Shape unpadded = after.shape();
  for (size_t axis = 0; axis < outputPadding.size(); ++axis) {
    unpadded[1 + axis] -= std::min(unpadded[1 + axis], toSize(outputPadding[axis]));
  }
  kernels::Window forward = bindWindow(window, after.shape(), image, kernel);
  const kernels::Window cut = bindWindow(window, unpadded, image, kernel);
  forward.depth.padBefore = cut.depth.padBefore;
  forward.height.padBefore = cut.height.padBefore;
  forward.width.padBefore = cut.width.padBefore;

  const BoundConv conv{.window = forward,
                       .channels = image.back(),
                       .image = plan.inputAs(0, DType::Float32),
                       .layout = layout(plan.inputs),
                       .weights = packedWeights(plan),
                       .epilogue = after};
  plan.countMultiplyAdds(plan.inputs[0].size(), conv.layout.panels.columns);
  (groups == 1 && patchesTile(forward) ? planTiles : planOverlaps)(plan, conv);
}

}  // namespace lanewise::ops
