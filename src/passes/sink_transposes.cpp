#include <map>

#include "ops/builder.h"
#include "ops/checks.h"
#include "ops/gather.h"
#include "ops/generate.h"
#include "ops/normalize.h"
#include "ops/pad.h"
#include "ops/quantize.h"
#include "ops/resize.h"
#include "ops/split.h"
#include "ops/strided.h"
#include "passes/fold_constants.h"
#include "passes/match.h"
#include "passes/passes.h"
#include "passes/quantized_match.h"

// A node on transposed inputs is the transpose of a node on the originals, with its axes renamed:
// axis `a` of the transposed tensor is axis `order[a]` of the original.
namespace lanewise::passes {
namespace {

class Sinker : ops::Builder {
 public:
  using Builder::Builder;

  Values rewrite(const Node& node) {
    if (const auto order = orderOf(node.outputs[0])) return {transposed(node.inputs[0], *order)};
    if (node.inputs.empty()) return {};
    const size_t dataInputs =
        isElementwise(node) || node.as<ops::Concat>() ? node.inputs.size() : 1;
    const std::span<Value* const> data(node.inputs.data(), dataInputs);
    const auto order = commonOrder(data);
    if (!order) return {};
    if (const auto* shape = node.as<ops::ShapeOf>()) return {shapeThrough(*shape, data[0], *order)};

    Values inputs = node.inputs;
    Axes resultOrder = *order;
    const OperatorPtr op = renamed(node, *order, inputs, resultOrder);
    if (!op) return {};
    for (Value*& input : std::span(inputs).first(dataInputs)) input = untransposed(input, *order);
    Values results = graph.add(op, std::move(inputs), node.outputs.size());
    for (Value*& result : results) result = transposed(result, resultOrder);
    return results;
  }

 private:
  static bool isElementwise(const Node& node) {
    return node.as<ops::Pointwise>() || node.as<ops::Cast>() || node.as<ops::Where>();
  }

  /// Whether undoing `order` leaves the axes that are longer than one in the sequence they have.
  static bool movesNothing(const Dims& dims, const Axes& order) {
    Axes targets;
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      if (dims[axis] != 1) targets.push_back(order[order.size() - dims.size() + axis]);
    }
    return std::ranges::is_sorted(targets);
  }

  /// The order to sink, if undoing it on every input adds no transpose of any size.
  std::optional<Axes> commonOrder(std::span<Value* const> data) const {
    std::optional<Axes> order;
    for (const Value* input : data) {
      if (!order) order = orderOf(input);
    }
    const auto isCheap = [&](const Value* input) {
      const TensorInfo& info = input->info;
      if (!info.ranked || info.rank() > order->size()) return false;
      return input->isConstant() || orderOf(input) == order ||
             knownTranspose(input, inverted(*order)) || movesNothing(info.dims, *order);
    };
    return order && order->size() > 2 && std::ranges::all_of(data, isCheap) ? order : std::nullopt;
  }

  Value* transposed(Value* x, Axes order) {
    if (const auto inner = orderOf(x)) {
      order = permuted(*inner, order);
      x = x->producer->inputs[0];
    }
    if (order == allAxes(order.size())) return x;
    if (x->isConstant()) return addFolded(graph, ops::transpose(order), {x});
    if (Value* known = knownTranspose(x, order)) return known;
    return transposes_[{x, {order.begin(), order.end()}}] = transpose(x, order);
  }

  Value* knownTranspose(const Value* x, const Axes& order) const {
    const auto found = transposes_.find({x, {order.begin(), order.end()}});
    return found != transposes_.end() && found->second->producer ? found->second : nullptr;
  }

  Value* untransposed(Value* x, const Axes& order) {
    if (product(x->info.dims) == 1 && x->info.rank() < order.size()) return x;
    const Axes leading = allAxes(order.size() - x->info.rank());
    return transposed(unsqueeze(x, {leading.begin(), leading.end()}), inverted(order));
  }

  Value* shapeThrough(const ops::ShapeOf& shape, const Value* x, const Axes& order) const {
    const Dims wanted = shape.reported(Dims(std::from_range, order));
    Integers axes;
    for (const Dim axis : wanted) axes.push_back(axis.number());
    return add<ops::Gather>({}, {shapeOf(x->producer->inputs[0]), integers(axes)});
  }

  /// The operator for untransposed inputs, with any list of axes among `inputs` replaced. Null if
  /// there is none.
  OperatorPtr renamed(const Node& node, const Axes& order, Values& inputs,
                      Axes& resultOrder) const {
    const size_t rank = order.size();
    const auto rename = [&](int64_t axis) -> int64_t { return order[resolveAxis(axis, rank)]; };
    const auto renameAll = [&](const Axes& axes) {
      const Axes list = permuted(order, axes);
      return Integers(list.begin(), list.end());
    };
    const auto withAxesInput = [&](size_t index, const std::optional<Axes>& axes) {
      if (!axes) return OperatorPtr();
      inputs.resize(std::max(inputs.size(), index + 1));
      inputs[index] = integers(renameAll(*axes));
      return node.op;
    };
    const auto withAxis = [&]<class Op>(const Op& op) {
      typename Op::Attributes attributes = op;
      attributes.axis = rename(op.axis);
      return make<Op>(attributes);
    };
    const auto infos = infosOf(node.inputs);

    if (isElementwise(node)) return node.op;
    if (const auto* op = node.as<ops::Concat>()) return withAxis(*op);
    if (const auto* op = node.as<ops::Split>()) return withAxis(*op);
    // Blocks have a tensor of scales, which would need a transpose of its own.
    if (const auto* op = node.as<ops::Scaling>(); op && op->blockSize == 0) {
      if (hasOneScale(node)) return node.op;
      const auto* quantize = node.as<ops::Quantize>();
      return quantize ? withAxis(*quantize) : withAxis(*node.as<ops::Dequantize>());
    }
    // Softmax is fastest along the last axis, so it is not moved off that.
    if (const auto* op = node.as<ops::Softmax>()) {
      return resolveAxis(op->axis, rank) + 1 < rank ? withAxis(*op) : nullptr;
    }
    if (node.as<ops::Pad>())
      return withAxesInput(3, ops::namedAxes(Inputs(infos).optional(3), rank));
    if (node.as<ops::Slice>()) return withAxesInput(3, ops::Slice::slicedAxes(infos));
    if (const auto* op = node.as<ops::Resize>()) {
      ops::ResizeAttributes attributes = *op;
      attributes.axes = renameAll(op->resizedAxes(rank));
      return make<ops::Resize>(attributes);
    }
    if (const auto* op = node.as<ops::Reduce>()) {
      const auto axes = op->reducedAxes(infos);
      if (axes && !op->keepDims) resultOrder = orderWithout(order, *axes);
      return withAxesInput(1, axes);
    }
    return nullptr;
  }

  /// The order of the axes that are left.
  static Axes orderWithout(const Axes& order, const Axes& dropped) {
    Axes kept;
    for (size_t axis = 0; axis < order.size(); ++axis) {
      if (dropped.contains(axis)) continue;
      const auto comesBefore = [&](size_t other) { return order[other] < order[axis]; };
      kept.push_back(order[axis] - std::ranges::count_if(dropped, comesBefore));
    }
    return kept;
  }

  /// So that a value is transposed once for all its users.
  std::map<std::pair<const Value*, std::vector<size_t>>, Value*> transposes_;
};

}  // namespace

void sinkTransposes(Graph& graph) {
  if (!graph.mayHold<ops::Transpose>()) return;
  Sinker sinker(graph);
  graph.rewrite([&](Node& node) { return sinker.rewrite(node); });
}

}  // namespace lanewise::passes
