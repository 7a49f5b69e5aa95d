#include "ops/conv_transpose.h"

#include "kernels/gemm_blocks.h"
#include "kernels/patches.h"
#include "ops/checks.h"
#include "ops/conv.h"

namespace lanewise::ops {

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

  // First each input pixel becomes the patch that it adds to the output.
  const WeightLayout weightLayout = layout(plan.inputs);
  const kernels::Panels& panels = weightLayout.panels;
  const size_t groupCount = weightLayout.matrices;
  const size_t pixels = forward.outputPixels();
  const size_t rowFloats = checkedMultiply(groupCount, panels.columns);
  const kernels::GemmBlocks blocks(pixels, panels);
  const Slot input = plan.inputAs(0, DType::Float32);
  const Slot weights = packedWeights(plan);
  const Slot patches = plan.scratch(checkedMultiply(pixels, rowFloats), sizeof(float));
  plan.countMultiplyAdds(pixels * rowFloats, panels.depth);
  plan.add(groupCount * blocks.units(), [=](const Frame& frame, Range units) {
    blocks.forEach(units, [&](const kernels::GemmBlocks::Block& block) {
      const size_t group = block.matrix;
      kernels::gemm(
          {.a = frame.at<float>(input) + block.rows.begin * image.back() + group * panels.depth,
           .aStride = image.back(),
           .rows = block.rows.size(),
           .b = frame.at<float>(weights) + group * weightLayout.panels.floats(),
           .layout = panels,
           .c = frame.at<float>(patches) + block.rows.begin * rowFloats + group * panels.columns,
           .cStride = rowFloats},
          block.panels);
    });
  });

  plan.add(forward.inputLines(), [=](const Frame& frame, Range lines) {
    const size_t width = forward.width.input;
    for (size_t line = lines.begin; line < lines.end; ++line) {
      kernels::scatterPatches(forward, frame.at<float>(patches), groupCount,
                              after.shape().back() / groupCount, after.finish(frame),
                              frame.at<float>(after.target()), {line, line + 1});
      after.apply(frame, {line * width, (line + 1) * width});
    }
  });
}

}  // namespace lanewise::ops
