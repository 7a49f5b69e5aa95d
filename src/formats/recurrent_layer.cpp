#include "formats/recurrent_layer.h"

#include "ops/checks.h"

namespace lanewise {

using ops::Cell;
using ops::Term;

Values recurrentLayer(Term x, ops::RecurrentAttributes attributes,
                      const RecurrentTensors& tensors) {
  ops::requireFloat32Kernel(x.dtype());
  const ops::Builder build = x.builder();
  const auto floats = [&](Value* value) {
    return x.with(value ? build.cast(value, DType::Float32) : nullptr);
  };
  Term first = floats(tensors.recurrentWeights).ofRank(2);
  Term second = floats(tensors.projection);
  if (attributes.units == 0) attributes.units = toSize(first.fixedDim(0)) / attributes.gateCount();
  attributes.width = tensors.projection ? toSize(first.fixedDim(1)) : attributes.units;
  if (attributes.units == 0 || attributes.width == 0) {
    fail(ErrorCode::ShapeMismatch, "recurrent weights of ", first.info(), " have no units");
  }
  if (attributes.cell == Cell::Gru) {
    second = first.slice(0, 2 * attributes.units);
    first = first.slice(0, 0, 2 * attributes.units);
  }
  const auto packed = [&](Value* weights, const kernels::Panels& panels) {
    return weights ? build.add<ops::PackMatrix>(panels, {weights}) : nullptr;
  };

  // The input's share of every step is one large product, which is far faster than many small.
  Term drive = floats(x).ofRank(3).matMul(floats(tensors.inputWeights).transpose({1, 0}));
  const bool normalizes = tensors.normScale != nullptr;
  drive = drive.plus(normalizes ? nullptr : tensors.bias);
  if (const auto bound = attributes.driveClip)
    drive = drive.apply(Function::Clamp, -*bound, *bound);
  Values outputs = build.graph.add(
      make<ops::Recurrent>(attributes),
      {drive, packed(first, attributes.firstPanels()), floats(tensors.initialHidden),
       floats(tensors.initialCell), tensors.lengths, floats(tensors.peepholes),
       packed(second, attributes.secondPanels()), floats(tensors.productBias),
       floats(tensors.normScale), floats(normalizes ? tensors.bias : nullptr)},
      attributes.cell == Cell::Lstm ? 3 : 2);
  for (Value*& output : outputs) output = build.cast(output, x.dtype());
  return outputs;
}

}  // namespace lanewise
