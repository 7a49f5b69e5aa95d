#include "ops/conv.h"
#include "ops/pad.h"
#include "passes/passes.h"

namespace lanewise::passes {
namespace {

/// The widths, if `image` is padded with zeros, outwards, and along spatial axes alone.
std::optional<PerAxis<ops::Pad::Widths>> spatialZeroPadding(const Value& image) {
  const auto* pad = image.producedBy<ops::Pad>();
  if (!pad || pad->mode != ops::PadMode::Constant || !image.info.ranked) return std::nullopt;
  const Value* fill = image.producer->optionalInput(1);
  if (fill && fill->info.numbers() != std::vector<double>{0}) return std::nullopt;
  const auto widths = ops::Pad::widths(infosOf(image.producer->inputs));
  const auto crops = [](ops::Pad::Widths width) { return width.before < 0 || width.after < 0; };
  if (!widths || (*widths)[0] != ops::Pad::Widths() || widths->back() != ops::Pad::Widths() ||
      std::ranges::any_of(*widths, crops)) {
    return std::nullopt;
  }
  return widths->slice(1, widths->size() - 1);
}

}  // namespace

// Pools do not qualify: their own padding is not zeros.
void foldPadding(Graph& graph) {
  if (!graph.mayHold<ops::Pad>()) return;
  graph.rewriteValues([&](Node& node) -> Value* {
    const auto* conv = node.as<ops::Conv>();
    if (!conv || conv->window.autoPad != ops::AutoPad::Explicit || !node.outputs[0]->info.ranked)
      return nullptr;
    const auto widths = spatialZeroPadding(*node.inputs[0]);
    if (!widths) return nullptr;

    const auto padded = std::make_shared<ops::Conv>(*conv);
    std::vector<int64_t>& pads = padded->window.pads;
    pads.resize(2 * widths->size());
    for (size_t axis = 0; axis < widths->size(); ++axis) {
      pads[axis] += (*widths)[axis].before;
      pads[widths->size() + axis] += (*widths)[axis].after;
    }
    Values inputs = node.inputs;
    inputs[0] = inputs[0]->producer->inputs[0];
    return graph.add(padded, std::move(inputs));
  });
}

}  // namespace lanewise::passes
