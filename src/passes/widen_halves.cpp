#include <unordered_map>

#include "ops/pointwise.h"
#include "ops/quantize.h"
#include "passes/fold_constants.h"
#include "passes/passes.h"

namespace lanewise::passes {
namespace {

bool isHalf(const Value* value) { return value && value->info.dtype == DType::Float16; }

/// Computes each node in float32 and casts its results back. The next node takes the float32
/// result, so only the casts at the edge of a region keep a user.
class Widener {
 public:
  explicit Widener(Graph& graph) : graph_(graph) {}

  Values rewrite(const Node& node) {
    const OperatorPtr op = widened(node);
    if (!op) return {};
    Values inputs = node.inputs;
    for (Value*& input : inputs) {
      if (!isHalf(input)) continue;
      Value*& wide = wide_[input];
      if (!wide) wide = addFolded(graph_, make<ops::Cast>({DType::Float32}), {input});
      input = wide;
    }
    if (const auto* cast = node.as<ops::Cast>(); cast && cast->to == DType::Float32) return inputs;

    Values results = graph_.add(op, std::move(inputs), node.outputs.size());
    for (size_t index = 0; index < results.size(); ++index) {
      if (!isHalf(node.outputs[index])) continue;
      Value* narrow = graph_.add(make<ops::Cast>({DType::Float16}), {results[index]});
      wide_[narrow] = std::exchange(results[index], narrow);
    }
    return results;
  }

 private:
  /// The operator for float32 inputs, or null to leave the node as it is.
  OperatorPtr widened(const Node& node) const {
    const OperatorTraits traits = node.op->traits();
    const bool givesHalves = std::ranges::any_of(node.outputs, isHalf);
    if (const auto* dequantize = node.as<ops::Dequantize>(); dequantize && givesHalves) {
      ops::ScalingAttributes scaling = *dequantize;
      scaling.to = DType::Float32;
      return make<ops::Dequantize>(scaling);
    }
    if (traits.isDynamic || std::ranges::none_of(node.inputs, isHalf)) return nullptr;
    // Tables and caches that are only moved stay small.
    const bool computes = givesHalves && traits.movedInputs == 0;
    if (!computes && !hasWideInputs(node)) return nullptr;
    if (givesHalves) return followsInputType(node) ? node.op : nullptr;
    const bool readsValues = node.as<ops::Pointwise>() || node.as<ops::Quantize>() ||
                             (node.as<ops::Cast>() && isReal(node.outputs[0]->info.dtype));
    return readsValues || traits.readsOnlyShapes ? node.op : nullptr;
  }

  /// Whether no input would need a cast in each run, and some input would be spared one.
  bool hasWideInputs(const Node& node) const {
    bool spares = false;
    for (const Value* input : node.inputs) {
      if (!isHalf(input) || input->isConstant()) continue;
      if (!wide_.contains(input) || !input->producedBy<ops::Cast>()) return false;
      spares = true;
    }
    return spares;
  }

  static bool followsInputType(const Node& node) {
    std::vector<const TensorInfo*> infos = infosOf(node.inputs);
    const TensorInfo floats;
    for (const TensorInfo*& info : infos) {
      if (info && info->dtype == DType::Float16) info = &floats;
    }
    return node.op->inferType(infos) == DType::Float32;
  }

  Graph& graph_;
  std::unordered_map<const Value*, Value*> wide_;
};

}  // namespace

void widenHalves(Graph& graph) {
  if (!graph.mayHold(DType::Float16)) return;
  Widener widener(graph);
  graph.rewrite([&](Node& node) { return widener.rewrite(node); });
}

}  // namespace lanewise::passes
