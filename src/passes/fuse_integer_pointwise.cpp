#include <numeric>

#include "ops/integer_pointwise.h"
#include "ops/integer_product.h"
#include "ops/quantize.h"
#include "passes/fold_constants.h"
#include "passes/match.h"
#include "passes/quantization.h"
#include "passes/quantized_match.h"

namespace lanewise::passes {
namespace {

/// Computes an elementwise function of one tensor of bytes for all 256 of them.
class Tabulator {
 public:
  explicit Tabulator(Graph& graph) : graph_(graph) {}

  /// Its result as a lookup, or null if it is not such a function.
  Value* lookUp(const Node& quantize) {
    Value* table = tableOf(quantize, 0);
    if (!table || quantize.outputs[0]->info.rank() != source_->info.rank()) return nullptr;
    const bool isIdentity = table->info.dtype == source_->info.dtype &&
                            std::ranges::equal(table->info.tensor().bytes(), everyByte().bytes());
    return isIdentity ? source_ : graph_.add(make<ops::LookUp>(), {source_, table});
  }

 private:
  /// Enough for any activation that is spelt out, and a bound on the work.
  static constexpr size_t kMaxDepth = 8;

  Tensor everyByte() const {
    Tensor bytes(source_->info.dtype, {256});
    std::iota(bytes.elements<uint8_t>().begin(), bytes.elements<uint8_t>().end(), uint8_t{0});
    return bytes;
  }

  Value* tableOf(const Node& node, size_t depth) {
    Values inputs = node.inputs;
    for (Value*& input : std::span(inputs).first(node.as<ops::LookUp>() ? 1 : inputs.size())) {
      if (!input || (input->isConstant() && input->info.size() == 1)) continue;
      input = tableOf(input, depth + 1);
      if (!input) return nullptr;
    }
    const Values results = evaluateConstants(graph_, *node.op, inputs, 1);
    return results.empty() || results[0]->info.size() != 256 ? nullptr : results[0];
  }

  Value* tableOf(Value* value, size_t depth) {
    if (depth > kMaxDepth) return nullptr;
    const bool isBytes = ops::isByte(value->info.dtype);
    if (value->producedBy<ops::LookUp>() || (!isBytes && value->producedBy<ops::Pointwise>()) ||
        (value->producedBy<ops::Dequantize>() && uniformOf(*value->producer))) {
      return tableOf(*value->producer, depth);
    }
    if (!isBytes || (source_ && source_ != value)) return nullptr;
    source_ = value;
    return graph_.constant(everyByte());
  }

  Graph& graph_;
  Value* source_ = nullptr;
};

/// A sum, a difference or a product of two dequantised tensors.
Value* combineBytes(Graph& graph, const Rounded& rounded) {
  using enum Function;
  const ops::ChainStep* step = stepOf(rounded.value);
  if (!step ||
      (step->function != Add && step->function != Subtract && step->function != Multiply)) {
    return nullptr;
  }
  ops::IntegerBinaryAttributes binary{.multiplies = step->function == Multiply,
                                      .rounded = rounded.target};
  Values inputs = rounded.value->producer->inputs;
  // The kernel takes a row at a time, so it leaves short ones to the float kernel's tiles.
  const Dims& dims = rounded.value->info.dims;
  const bool hasShortRows = !dims.empty() && dims.back().isNumber() && dims.back().number() < 16;
  for (const size_t index : {0, 1}) {
    const Node* operand = dequantizedBytes(inputs[index]);
    const auto uniform = operand ? uniformOf(*operand) : std::nullopt;
    if (!uniform || (hasShortRows && mayBeBroadcast(inputs[index]->info, rounded.value->info))) {
      return nullptr;
    }
    inputs[index] = operand->inputs[0];
    binary.zeroPoints[index] = uniform->zeroPoint;
    binary.scales[index] = uniform->scale / (binary.multiplies && index == 1 ? 1 : rounded.scale);
  }
  if (step->function == Subtract) binary.scales[1] *= -1;
  return graph.add(make<ops::IntegerBinary>(binary), std::move(inputs));
}

}  // namespace

void fuseIntegerPointwise(Graph& graph) {
  if (!graph.mayHold<ops::Quantize>()) return;
  graph.rewriteValues([&](Node& node) -> Value* {
    const auto* quantize = node.as<ops::Quantize>();
    if (!quantize || !ops::isByte(quantize->to) || !uniformOf(node)) return nullptr;
    if (Value* lookUp = Tabulator(graph).lookUp(node)) return lookUp;
    const auto rounded = roundedBy(node);
    return rounded ? combineBytes(graph, *rounded) : nullptr;
  });
}

}  // namespace lanewise::passes
