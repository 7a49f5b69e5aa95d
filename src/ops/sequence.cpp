#include "ops/sequence.h"

#include "graph/evaluate.h"
#include "ops/checks.h"
#include "ops/split.h"

namespace lanewise::ops {
namespace {

using Items = std::vector<Tensor>;

/// What is known of every tensor of a sequence.
TensorInfo itemOf(const TensorInfo& sequence) {
  if (!sequence.isSequence) fail(ErrorCode::TypeMismatch, "expected a sequence, got ", sequence);
  TensorInfo item = outlineOf(sequence);
  item.isSequence = false;
  return item;
}

TensorInfo sequenceOf(TensorInfo item) {
  item.isSequence = true;
  return item;
}

TensorInfo scalarOf(DType dtype) {
  TensorInfo scalar;
  scalar.dtype = dtype;
  scalar.ranked = true;
  return scalar;
}

const Items& itemsOf(const TensorInfo& sequence) {
  if (!sequence.items) fail(ErrorCode::TypeMismatch, "expected a sequence, got an absent optional");
  return *sequence.items;
}

Items& startItems(TensorInfo& sequence, Items items = {}) {
  return *(sequence.items = std::make_shared<Items>(std::move(items)));
}

/// `extra` is 1 where the position after the last is one too.
ptrdiff_t positionIn(const Items& items, const TensorInfo* given, int64_t extra = 0) {
  const int64_t count = std::ssize(items);
  int64_t position = extra > 0 ? count : -1;
  if (given) {
    requireTensor(*given);
    requireOneElement(*given);
    position = given->integers().value().front();
  }
  if (position < -count || position >= count + extra) {
    fail(ErrorCode::OutOfRange, "position ", position, " is outside a sequence of ", count);
  }
  return static_cast<ptrdiff_t>(position < 0 ? position + count : position);
}

std::vector<TensorInfo> apply(const Operator& op, const std::vector<TensorInfo>& arguments,
                              size_t outputCount) {
  std::vector<const TensorInfo*> inputs;
  inputs.reserve(arguments.size());
  for (const TensorInfo& argument : arguments) inputs.push_back(&argument);
  std::vector<TensorInfo> results(outputCount);
  inferOutputs(op, inputs, results);
  evaluate(op, inputs, results);
  return results;
}

/// An operator without attributes, given by its two rules.
struct Simple final : DynamicOperator {
  using Infer = TensorInfo (*)(Inputs);
  using Run = void (*)(Inputs, TensorInfo& output);

  Simple(std::string_view name, Infer inferRule, Run runRule)
      : name_(name), infer_(inferRule), run_(runRule) {}

  OperatorTraits traits() const override { return dynamicTraits(name_); }
  void infer(Inputs inputs, Outputs outputs) const override { outputs[0] = infer_(inputs); }
  void run(Inputs inputs, Outputs outputs, SubgraphRunner& /*runner*/) const override {
    run_(inputs, outputs[0]);
  }

 private:
  std::string_view name_;
  Infer infer_;
  Run run_;
};

OperatorPtr simple(std::string_view name, Simple::Infer infer, Simple::Run run) {
  return adopt(new Simple(name, infer, run));
}

struct Empty final : WithAttributes<EmptyAttributes, DynamicOperator> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return dynamicTraits("Empty"); }

  void infer(Inputs /*inputs*/, Outputs outputs) const override {
    outputs[0].dtype = dtype;
    outputs[0].isSequence = isSequence;
    outputs[0].isVacant = true;
  }
  void run(Inputs /*inputs*/, Outputs outputs, SubgraphRunner& /*runner*/) const override {
    if (!isAbsent) startItems(outputs[0]);
  }
};

struct SplitToSequence final : WithAttributes<SplitToSequenceAttributes, DynamicOperator> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return dynamicTraits("SplitToSequence"); }

  void infer(Inputs inputs, Outputs outputs) const override {
    TensorInfo& parts = outputs[0] = sequenceOf(outlineOf(inputs[0]));
    if (!parts.ranked) return;
    const size_t cut = resolveAxis(axis, parts.rank());
    parts.dims[cut] = inputs.optional(1) ? Dim() : 1;
    if (dropsAxis(inputs)) parts.dims.erase(cut);
  }

  void run(Inputs inputs, Outputs outputs, SubgraphRunner& /*runner*/) const override {
    const Tensor whole = requireTensor(inputs[0]);
    const size_t cut = resolveAxis(axis, whole.shape().size());
    const auto sizes = partSizes(inputs.optional(1), whole.shape()[cut]);
    Items& items = startItems(outputs[0]);
    if (sizes.empty()) return;
    // Not in the loop's head, where Clang 21 leaks a temporary of the list if the call throws.
    const std::vector<TensorInfo> arguments{inputs[0], TensorInfo(Tensor::vectorOf(sizes))};
    for (TensorInfo& part : apply(Split({axis}), arguments, sizes.size())) {
      if (dropsAxis(inputs)) part.dims.erase(cut);
      items.push_back(part.tensor());
    }
  }

 private:
  bool dropsAxis(Inputs inputs) const { return !keepDims && !inputs.optional(1); }

  static std::vector<int64_t> partSizes(const TensorInfo* given, int64_t length) {
    int64_t each = 1;
    if (given) {
      const bool isList = !requireTensor(*given).shape().empty();
      auto listed = given->integers().value();
      if (isList) return listed;
      each = listed.front();
    }
    if (each < 1) fail(ErrorCode::InvalidArgument, "expected a positive size, got ", each);
    std::vector<int64_t> sizes;
    for (int64_t left = length; left > 0; left -= each) sizes.push_back(std::min(each, left));
    return sizes;
  }
};

struct JoinSequence final : WithAttributes<JoinSequenceAttributes, DynamicOperator> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return dynamicTraits("JoinSequence"); }

  void infer(Inputs inputs, Outputs outputs) const override {
    TensorInfo& joined = outputs[0] = itemOf(inputs[0]);
    joined.isVacant = false;
    if (!joined.ranked) return;
    if (newAxis) addAxis(joined);
    joined.dims[resolveAxis(axis, joined.rank())] = Dim();
  }

  void run(Inputs inputs, Outputs outputs, SubgraphRunner& /*runner*/) const override {
    std::vector<TensorInfo> parts;
    for (const Tensor& item : itemsOf(inputs[0])) {
      parts.emplace_back(item);
      if (newAxis) addAxis(parts.back());
    }
    if (!parts.empty()) {
      outputs[0] = apply(Concat({axis}), parts, 1)[0];
      return;
    }
    if (!itemShape) fail(ErrorCode::ShapeMismatch, "the sequence is empty");
    Shape shape = *itemShape;
    shape.insert(resolveAxis(axis, shape.size() + 1), 0);
    outputs[0] = TensorInfo(Tensor(outputs[0].dtype, shape));
  }

 private:
  void addAxis(TensorInfo& info) const { info.dims.insert(resolveAxis(axis, info.rank() + 1), 1); }
};

}  // namespace

OperatorPtr makeEmpty(EmptyAttributes attributes) { return make<Empty>(attributes); }

OperatorPtr sequenceInsert() {
  return simple(
      "SequenceInsert",
      [](Inputs inputs) { return sequenceOf(eitherOf(itemOf(inputs[0]), inputs[1])); },
      [](Inputs inputs, TensorInfo& output) {
        Items& items = startItems(output, itemsOf(inputs[0]));
        items.insert(items.begin() + positionIn(items, inputs.optional(2), 1),
                     requireTensor(inputs[1]));
      });
}

OperatorPtr sequenceErase() {
  return simple(
      "SequenceErase", [](Inputs inputs) { return sequenceOf(itemOf(inputs[0])); },
      [](Inputs inputs, TensorInfo& output) {
        Items& items = startItems(output, itemsOf(inputs[0]));
        items.erase(items.begin() + positionIn(items, inputs.optional(1)));
      });
}

OperatorPtr sequenceAt() {
  return simple(
      "SequenceAt", [](Inputs inputs) { return itemOf(inputs[0]); },
      [](Inputs inputs, TensorInfo& output) {
        const Items& items = itemsOf(inputs[0]);
        output = TensorInfo(items[positionIn(items, &inputs[1])]);
      });
}

OperatorPtr sequenceLength() {
  return simple(
      "SequenceLength",
      [](Inputs inputs) {
        itemOf(inputs[0]);
        return scalarOf(DType::Int64);
      },
      [](Inputs inputs, TensorInfo& output) {
        const int64_t count = std::ssize(itemsOf(inputs[0]));
        output = TensorInfo(Tensor::copyOf(DType::Int64, {}, &count));
      });
}

OperatorPtr splitToSequence(SplitToSequenceAttributes attributes) {
  return make<SplitToSequence>(attributes);
}

OperatorPtr joinSequence(JoinSequenceAttributes attributes) {
  return make<JoinSequence>(std::move(attributes));
}

OperatorPtr hasValue() {
  return simple(
      "HasValue", [](Inputs /*inputs*/) { return scalarOf(DType::Bool); },
      [](Inputs inputs, TensorInfo& output) {
        const bool present = inputs[0].hasValue();
        output = TensorInfo(Tensor::copyOf(DType::Bool, {}, &present));
      });
}

OperatorPtr unwrap() {
  return simple(
      "Unwrap", [](Inputs inputs) { return outlineOf(inputs[0]); },
      [](Inputs inputs, TensorInfo& output) {
        if (!inputs[0].hasValue()) fail(ErrorCode::InvalidArgument, "the optional is absent");
        output = inputs[0];
      });
}

}  // namespace lanewise::ops
