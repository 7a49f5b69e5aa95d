#include "formats/onnx/attributes.h"
#include "formats/onnx/lowerings.h"
#include "ops/sequence.h"

// Sequences and optionals.
namespace lanewise::onnx {
namespace {

Lowered lowerSequenceEmpty(const NodeContext& node) {
  return node.graph.add(ops::makeEmpty({toDType(node.integer("dtype", 1))}), {});
}

Lowered lowerSequenceConstruct(const NodeContext& node) {
  Term sequence = node.term(node.graph.add(ops::makeEmpty({node[0].dtype()}), {}));
  for (Value* item : node.variadicInputs()) sequence = sequence.then(ops::sequenceInsert(), {item});
  return sequence;
}

Lowered lowerSequenceInsert(const NodeContext& node) {
  return node[0].then(ops::sequenceInsert(), {node.input(1), node.optionalInput(2)});
}

Lowered lowerSequenceErase(const NodeContext& node) {
  return node[0].then(ops::sequenceErase(), {node.optionalInput(1)});
}

Lowered lowerSequenceAt(const NodeContext& node) {
  return node[0].then(ops::sequenceAt(), {node.input(1)});
}

Lowered lowerSequenceLength(const NodeContext& node) { return node[0].then(ops::sequenceLength()); }

Lowered lowerSplitToSequence(const NodeContext& node) {
  return node[0].then(ops::splitToSequence({node.integer("axis", 0), node.flag("keepdims", true)}),
                      {node.optionalInput(1)});
}

Lowered lowerConcatFromSequence(const NodeContext& node) {
  return node[0].then(ops::joinSequence({node.integer("axis"), node.flag("new_axis")}));
}

Lowered lowerOptional(const NodeContext& node) {
  if (Value* value = node.optionalInput(0)) return value;
  const Attribute* attribute = node.find("type");
  if (!attribute) failMissing("type");
  const ValueType& type = attribute->type;
  return node.graph.add(ops::makeEmpty({type.dtype(), type.isSequence, true}), {});
}

Lowered lowerOptionalHasElement(const NodeContext& node) {
  if (!node.optionalInput(0)) return node.graph.scalar(0, DType::Bool);
  return node[0].then(ops::hasValue());
}

Lowered lowerOptionalGetElement(const NodeContext& node) { return node[0].then(ops::unwrap()); }

constexpr auto kLowerings = std::to_array<Lowering>({
    {"ConcatFromSequence", lowerConcatFromSequence},
    {"Optional", lowerOptional},
    {"OptionalGetElement", lowerOptionalGetElement},
    {"OptionalHasElement", lowerOptionalHasElement},
    {"SequenceAt", lowerSequenceAt},
    {"SequenceConstruct", lowerSequenceConstruct},
    {"SequenceEmpty", lowerSequenceEmpty},
    {"SequenceErase", lowerSequenceErase},
    {"SequenceInsert", lowerSequenceInsert},
    {"SequenceLength", lowerSequenceLength},
    {"SplitToSequence", lowerSplitToSequence},
});

}  // namespace

std::span<const Lowering> sequenceLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
