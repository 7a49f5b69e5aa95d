#include "ops/quantized_axis.h"

#include "base/error.h"

namespace lanewise::ops {
namespace {

/// Gives `annotations` a copy of its quantisation to change.
Quantization& detach(AnnotationsPtr& annotations) {
  const auto copy = std::make_shared<Annotations>(*annotations);
  annotations = copy;
  return copy->quantization.value();
}

void clearScales(Quantization& quantization) {
  quantization.scales.clear();
  quantization.zeroPoints.clear();
}

}  // namespace

void moveQuantizedAxis(TensorInfo& output, const std::function<size_t(size_t)>& newAxis) {
  if (const auto axis = quantizedAxis(output.annotations)) {
    detach(output.annotations).axis = newAxis(*axis);
  }
}

void sliceQuantizedAxis(TensorInfo& output, size_t axis, int64_t first, int64_t step, Dim count) {
  if (quantizedAxis(output.annotations) != axis || !count.isNumber()) return;
  std::vector<size_t> indices(toSize(count));
  for (size_t at = 0; at < indices.size(); ++at) {
    indices[at] = static_cast<size_t>(first + at * step);
  }
  gatherQuantizedAxis(output, axis, indices);
}

void gatherQuantizedAxis(TensorInfo& output, size_t axis, std::span<const size_t> indices) {
  if (quantizedAxis(output.annotations) != axis) return;
  Quantization& kept = detach(output.annotations);
  const Quantization all = kept;
  clearScales(kept);
  for (const size_t index : indices) {
    kept.scales.push_back(all.scales[index]);
    kept.zeroPoints.push_back(all.zeroPoints[index]);
  }
}

void concatQuantizedAxis(TensorInfo& output, size_t axis, Inputs inputs) {
  const auto withoutJoinedScales = [axis](AnnotationsPtr annotations) {
    if (quantizedAxis(annotations) == axis) clearScales(detach(annotations));
    return annotations;
  };
  output.annotations = withoutJoinedScales(output.annotations);
  for (size_t index = 1; index < inputs.size(); ++index) {
    if (!sameAnnotations(output.annotations, withoutJoinedScales(inputs[index].annotations))) {
      fail(ErrorCode::TypeMismatch, "inputs 0 and ", index,
           " differ in quantisation, minMax, narrowRange or finalDtype");
    }
  }
  if (quantizedAxis(output.annotations) != axis) return;
  Quantization& joined = detach(output.annotations);
  for (const TensorInfo* input : inputs) {
    const Quantization& part = input->annotations->quantization.value();
    joined.scales.append_range(part.scales);
    joined.zeroPoints.append_range(part.zeroPoints);
  }
}

}  // namespace lanewise::ops
