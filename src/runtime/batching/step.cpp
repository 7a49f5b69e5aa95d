#include "runtime/batching/step.h"

#include "base/error.h"
#include "graph/evaluate.h"
#include "ops/quantize.h"
#include "runtime/batching/axis_rules.h"

namespace lanewise::batching {
namespace {

/// The most elements of a tensor that the proof computes.
constexpr size_t kMaxComputed = size_t{1} << 19;

bool isSmall(const TensorInfo& info) { return info.size() <= kMaxComputed; }

/// A node in one of the two runs.
struct Side {
  Side(const Node& node, std::span<const Fact* const> facts, TensorInfo Fact::* info)
      : outputs(node.outputs.size()) {
    for (const Fact* fact : facts) inputs.push_back(fact ? &(fact->*info) : nullptr);
    inferOutputs(*node.op, inputs, outputs);
    if (!canPlan(*node.op, inputs, outputs)) {
      fail(ErrorCode::Unsupported, "its shapes depend on the values of the inputs");
    }
  }

  bool canCompute(const Operator& op) {
    return canEvaluate(op, inputs, outputs) &&
           (op.traits().isView || std::ranges::all_of(outputs, isSmall));
  }

  std::vector<const TensorInfo*> inputs;
  std::vector<TensorInfo> outputs;
};

class Step {
 public:
  Step(const Node& node, std::span<const Fact* const> inputs, size_t count)
      : node_(node),
        op_(*node.op),
        inputs_(inputs),
        count_(count),
        one_(node, inputs, &Fact::one),
        many_(node, inputs, &Fact::many) {}

  std::vector<Fact> prove() {
    if (op_.traits().isRandom) fail(ErrorCode::Unsupported, "it draws random numbers");
    const bool isComputed = one_.canCompute(op_) && many_.canCompute(op_);
    if (isComputed) {
      for (Side* side : {&one_, &many_}) evaluate(op_, side->inputs, side->outputs);
    }
    for (size_t index = 0; index < node_.outputs.size(); ++index) {
      results_.emplace_back(one_.outputs[index], many_.outputs[index]);
    }

    const auto differs = [](const Fact* input) { return input && !input->isSame; };
    if (std::ranges::none_of(inputs_, differs)) {
      markSame(std::ranges::any_of(inputs_, isPerRequest));
    } else if (isComputed) {
      for (Fact& result : results_) compareData(result, count_);
    } else if (node_.as<ops::FitQuantization>() && inputs_[0]->rows) {
      markSame(true);
    } else if (!findLayouts() || !(op_.traits().isView ? byView() : byRule() || byTracing())) {
      fail(ErrorCode::Unsupported, "it may mix rows, or depend on how many there are");
    }
    return std::move(results_);
  }

 private:
  void markSame(bool onlyWithinRequest) {
    for (Fact& result : results_) {
      result.isSame = true;
      result.isPerRequest = onlyWithinRequest;
    }
  }

  /// The shapes alone tell the axis that the rows of each output must lie on.
  bool findLayouts() {
    return std::ranges::all_of(results_, [&](Fact& result) {
      return (result.rows = stackedLayout(result, count_)).has_value();
    });
  }

  /// A view moves nothing, so the turns stay as long, and must fit the new axis.
  bool byView() {
    const Fact& source = *inputs_[0];
    if (!source.rows) return false;
    if (source.one.size() == 0) return true;
    RowLayout& layout = results_[0].rows.value();
    const size_t turn = turnSize(source, *source.rows);
    const size_t stride = turnSize(results_[0], {layout.axis, 1});
    const bool fits = turn % stride == 0 && layout.run % (turn / stride) == 0;
    layout.run = turn / stride;
    return fits;
  }

  /// Whether the operator works index by index along the rows' axis, on inputs that have their rows
  /// there in the same turns, or that are broadcast along it.
  bool byRule() {
    const AxisRule rule = axisRule(node_, one_.inputs, one_.outputs);
    const size_t firstAxis = results_[0].rows.value().axis;
    const size_t label = rule.outputs[0][firstAxis];
    const Dim length = results_[0].one.dims[firstAxis];
    const auto isAligned = [&](const Fact& fact, const Labels& labels) {
      return fact.rows && labels[fact.rows->axis] == label &&
             fact.one.dims[fact.rows->axis] == length;
    };

    std::optional<size_t> run;
    for (size_t index = 0; index < inputs_.size(); ++index) {
      const Fact* input = inputs_[index];
      if (!input || index == rule.shapeInput) continue;
      const Labels& labels = rule.inputs[index];
      if (input->isSame) {
        const size_t axis = std::ranges::find(labels, label) - labels.begin();
        if (axis < labels.size() && input->one.dims[axis] != 1) return false;
        continue;
      }
      if (!isAligned(*input, labels)) return false;
      const size_t own = input->rows.value().run;
      if (std::exchange(run, own).value_or(own) != own) return false;
    }
    // Without rows in any input, only a copy can be trusted to make them all alike.
    if (!run && op_.traits().movedInputs == 0) return false;
    for (size_t index = 0; index < results_.size(); ++index) {
      if (!isAligned(results_[index], rule.outputs[index])) return false;
    }
    for (Fact& result : results_) result.rows.value().run = run.value_or(toSize(length));
    return true;
  }

  /// For an operator that moves elements by known indices, such as a mask lookup. Runs it on
  /// numbered elements, and sees whether each row gets those of its own that a single row would.
  bool byTracing() {
    const Fact& source = *inputs_[0];
    if (op_.traits().movedInputs != 1 || !source.rows || !isSmall(source.many)) return false;
    const Tensor one(DType::Uint32, source.one.shape());
    const Tensor many(DType::Uint32, source.many.shape());
    forEachElement(source, [&](size_t inMany, size_t inOne, size_t row) {
      one.elements<uint32_t>()[inOne] = inOne * count_;
      many.elements<uint32_t>()[inMany] = inOne * count_ + row;
    });
    if (!move(one_, one) || !move(many_, many)) return false;

    bool matches = true;
    for (size_t index = 0; index < results_.size(); ++index) {
      const auto expected = one_.outputs[index].tensor().elements<uint32_t>();
      const auto found = many_.outputs[index].tensor().elements<uint32_t>();
      forEachElement(results_[index], [&](size_t inMany, size_t inOne, size_t row) {
        matches &= found[inMany] == expected[inOne] + row;
      });
    }
    return matches;
  }

  void forEachElement(const Fact& fact, const auto& visit) const {
    const size_t size = turnSize(fact, fact.rows.value());
    forEachTurn(fact, fact.rows.value(), count_, [&](size_t inMany, size_t inOne, size_t row) {
      for (size_t at = 0; at < size; ++at) visit(inMany + at, inOne + at, row);
    });
  }

  /// Computes one side's outputs with `numbers` as the first input, if the others are known.
  bool move(Side& side, const Tensor& numbers) const {
    const TensorInfo first(numbers);
    std::vector<const TensorInfo*> inputs = side.inputs;
    inputs[0] = &first;
    inferOutputs(op_, inputs, side.outputs);
    if (!canEvaluate(op_, inputs, side.outputs) || !std::ranges::all_of(side.outputs, isSmall)) {
      return false;
    }
    evaluate(op_, inputs, side.outputs);
    return true;
  }

  const Node& node_;
  const Operator& op_;
  const std::span<const Fact* const> inputs_;
  const size_t count_;
  Side one_;
  Side many_;
  std::vector<Fact> results_;
};

}  // namespace

std::vector<Fact> proveStep(const Node& node, std::span<const Fact* const> inputs, size_t count) {
  return Step(node, inputs, count).prove();
}

}  // namespace lanewise::batching
