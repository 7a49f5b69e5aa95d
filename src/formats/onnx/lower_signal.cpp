#include <numbers>

#include "base/error.h"
#include "formats/onnx/attributes.h"
#include "formats/onnx/lowerings.h"
#include "ops/fourier.h"

namespace lanewise::onnx {
namespace {

using enum Function;

Lowered lowerDft(const NodeContext& node) {
  const Term x = node[0];
  const Term given = node.optionalInput(2)
                         ? x.list({node[2]})
                         : x.list({node.integer("axis", node.opset < 20 ? 1 : -2)});
  // The axis may be an input, so it is found by slicing the shape. That of the parts is not in it.
  const Term lengths = x.shape(0, -1);
  const Term axis = x.list({x.rank()}).iota().gather(given);
  const Term before = lengths.slice(0, 0, axis);
  const Term after = lengths.slice(0, axis + 1);
  const Term y = x.reshape({before.product(), lengths.gather(axis), after.product(), x.dim(-1)})
                     .moveAxis(1, 2)
                     .then(make<ops::Dft>({node.flag("inverse"), node.flag("onesided")}),
                           {node.optionalInput(1)})
                     .moveAxis(2, 1);
  return y.reshape({lengths.scatter(axis, y.dim(1), {0}), y.dim(-1)});
}

Lowered lowerStft(const NodeContext& node) {
  // PyTorch leaves out the axis of the parts.
  const Term x = (node[0].rank() == 2 ? node[0].unsqueeze({2}) : node[0]).ofRank(3).widened();
  const Term step = x.list({node[1]});
  const Term length = node.optionalInput(3)   ? x.list({node[3]})
                      : node.optionalInput(2) ? node[2].dim(0)
                                              : x.dim(1);
  const Term starts = ((x.dim(1) - length).combine(FloorDivide, step) + 1).iota() * step;
  Term frames = x.gather(starts.unsqueeze({1}) + length.iota(), 1);
  if (node.optionalInput(2)) frames = frames * node[2].widened().unsqueeze({1});
  return frames.then(make<ops::Dft>({.oneSided = node.flag("onesided", true)}))
      .cast(node[0].dtype());
}

Term scalarOf(const NodeContext& node, size_t index) {
  return node[index].reshape({}).cast(DType::Float64);
}

Term inOutputType(const NodeContext& node, Term x) {
  return x.cast(dtypeOf(node, "output_datatype", DType::Float32));
}

/// a - b cos(t) + c cos(2t), as t goes once around.
Lowered cosineWindow(const NodeContext& node, double a, double b, double c) {
  const Term size = scalarOf(node, 0);
  const Term angle =
      size.iota() * (2 * std::numbers::pi) / (node.flag("periodic", true) ? size : size - 1);
  return inOutputType(node, a - angle.apply(Cos) * b + (angle * 2).apply(Cos) * c);
}

Lowered lowerMelWeightMatrix(const NodeContext& node) {
  const auto toMel = [](Term hertz) { return (hertz / 700 + 1).apply(Log10); };
  const Term points = scalarOf(node, 0) + 2;
  const Term length = scalarOf(node, 1);
  const Term lowest = toMel(scalarOf(node, 3));
  const Term mels = points.iota() * ((toMel(scalarOf(node, 4)) - lowest) / points) + lowest;
  const Term hertz = (mels.like(10).combine(Power, mels) - 1) * 700;
  const Term edges = (hertz * (length + 1) / scalarOf(node, 2)).apply(Floor);

  // Each column is a triangle over three consecutive edges.
  const Term bin = ((length / 2).apply(Floor) + 1).iota().unsqueeze({1});
  const Term peak = edges.slice(0, 1, -1);
  const Term reach = (bin < peak).select(peak - edges.slice(0, 0, -2), edges.slice(0, 2) - peak);
  // Edges are whole numbers, so a side without width may as well reach to the next bin.
  return inOutputType(node, (1 - (bin - peak).apply(Abs) / reach.max(1)).max(0));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"BlackmanWindow", [](const NodeContext& node) { return cosineWindow(node, 0.42, 0.5, 0.08); }},
    {"DFT", lowerDft},
    {"HammingWindow",
     [](const NodeContext& node) { return cosineWindow(node, 25.0 / 46, 21.0 / 46, 0); }},
    {"HannWindow", [](const NodeContext& node) { return cosineWindow(node, 0.5, 0.5, 0); }},
    {"MelWeightMatrix", lowerMelWeightMatrix},
    {"STFT", lowerStft},
});

}  // namespace

std::span<const Lowering> signalLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
