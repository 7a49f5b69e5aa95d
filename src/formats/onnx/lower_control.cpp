#include "base/error.h"
#include "formats/onnx/lowerings.h"
#include "ops/control.h"
#include "ops/sequence.h"

// Branches and loops.
namespace lanewise::onnx {
namespace {

using ops::Term;

Values slice(const Values& values, size_t begin, size_t end = SIZE_MAX) {
  end = std::min(end, values.size());
  return {values.begin() + std::min(begin, end), values.begin() + end};
}

Lowered lowerIf(const NodeContext& node) {
  return ops::addIf(
      node.graph, node.input(0),
      [&](Graph& body) { return node.inlineGraph("then_branch", body, {}); },
      [&](Graph& body) { return node.inlineGraph("else_branch", body, {}); });
}

Lowered lowerLoop(const NodeContext& node) {
  ops::LoopInputs inputs{node.optionalInput(0), node.optionalInput(1), node.inputsFrom(2)};
  const size_t carriedCount = inputs.carried.size();
  Values results =
      ops::addLoop(node.graph, inputs, [&](Graph& body, Value* iteration, const Values& carried) {
        // An iteration runs only while the condition holds.
        Values arguments{iteration, body.scalar(1, DType::Bool)};
        arguments.append_range(carried);
        const Lowered outputs = node.inlineGraph("body", body, arguments);
        return ops::LoopResults{outputs.output(0), slice(outputs, 1, 1 + carriedCount),
                                slice(outputs, 1 + carriedCount)};
      });
  for (Value*& result : std::span(results).subspan(carriedCount))
    result = ops::stackCollected(node.graph, result);
  return results;
}

/// An entry of one of Scan's lists, all of which default to zeros.
int64_t entryOf(const NodeContext& node, std::string_view name, size_t index) {
  const auto list = node.list(name);
  if (list && index >= list->size()) fail(ErrorCode::InvalidModel, "\"", name, "\" is too short");
  return list ? (*list)[index] : 0;
}

size_t countStates(const NodeContext& node, const Values& inputs) {
  const int64_t scanned = node.integer("num_scan_inputs");
  if (scanned < 1 || std::cmp_greater(scanned, inputs.size())) {
    fail(ErrorCode::InvalidModel, "it cannot scan ", scanned, " of ", inputs.size(), " inputs");
  }
  return inputs.size() - static_cast<size_t>(scanned);
}

/// `inputs` are the states, and then the tensors to scan.
Values scan(const NodeContext& node, Graph& graph, const Values& inputs) {
  const size_t stateCount = countStates(node, inputs);
  const auto along = [&](Term x, int64_t axis, int64_t direction) {
    return direction == 0 ? x : x.slice(axis, -1, INT64_MIN, -1);
  };
  std::vector<std::pair<Term, int64_t>> scanned;
  for (Value* input : slice(inputs, stateCount)) {
    const size_t index = scanned.size();
    const int64_t axis = entryOf(node, "scan_input_axes", index);
    const int64_t direction =
        entryOf(node, node.opset < 9 ? "directions" : "scan_input_directions", index);
    scanned.emplace_back(along(Term(graph, input), axis, direction), axis);
  }
  // Going by the longest makes inputs that differ in length an error.
  Term length = scanned[0].first.dim(scanned[0].second);
  for (const auto& [x, axis] : std::span(scanned).subspan(1)) length = length.max(x.dim(axis));

  Values results = ops::addLoop(
      graph, {.maxTrips = length, .carried = slice(inputs, 0, stateCount)},
      [&](Graph& body, Value* iteration, Values arguments) {
        for (const auto& [x, axis] : scanned) {
          arguments.push_back(Term(body, x).gather(Term(body, iteration), axis));
        }
        const Values outputs = node.inlineGraph("body", body, arguments);
        return ops::LoopResults{nullptr, slice(outputs, 0, stateCount), slice(outputs, stateCount)};
      });
  for (size_t index = 0; stateCount + index < results.size(); ++index) {
    Value*& result = results[stateCount + index];
    const int64_t axis = entryOf(node, "scan_output_axes", index);
    result = along(Term(graph, ops::stackCollected(graph, result, axis)), axis,
                   entryOf(node, "scan_output_directions", index));
  }
  return results;
}

/// Operator set 8 scans each entry of a batch, as far as its length, and pads the results.
Lowered lowerBatchedScan(const NodeContext& node) {
  const Values inputs = node.inputsFrom(1);
  const size_t stateCount = countStates(node, inputs);
  const Term first = node.term(inputs[stateCount]);
  Values results = ops::addLoop(
      node.graph, {.maxTrips = first.dim(0)},
      [&](Graph& body, Value* iteration, const Values& /*carried*/) {
        const auto entry = [&](Value* x) { return Term(body, x).gather(Term(body, iteration)); };
        const Term longest = Term(body, first).dim(1);
        Value* lengths = node.optionalInput(0);
        const Term length = lengths ? entry(lengths).reshape({1}) : longest;
        Values entries;
        for (Value* input : inputs) {
          const Term x = entry(input);
          entries.push_back(lengths && entries.size() >= stateCount ? x.slice(0, 0, length) : x);
        }
        Values outputs = scan(node, body, entries);
        for (size_t index = stateCount; lengths && index < outputs.size(); ++index) {
          outputs[index] = Term(body, outputs[index]).pad(0, 0, longest - length);
        }
        return ops::LoopResults{.collected = outputs};
      });
  for (Value*& result : results) result = ops::stackCollected(node.graph, result);
  return results;
}

Lowered lowerScan(const NodeContext& node) {
  return node.opset < 9 ? lowerBatchedScan(node) : scan(node, node.graph, node.variadicInputs());
}

Lowered lowerSequenceMap(const NodeContext& node) {
  const Values inputs = node.variadicInputs();
  // Going by the longest makes sequences that differ in length an error.
  Term length = node[0].then(ops::sequenceLength());
  for (Value* input : slice(inputs, 1)) {
    if (input->info.isSequence) length = length.max(node.term(input).then(ops::sequenceLength()));
  }
  return ops::addLoop(
      node.graph, {.maxTrips = length},
      [&](Graph& body, Value* iteration, const Values& /*carried*/) {
        Values arguments = inputs;
        for (Value*& x : arguments) {
          if (x->info.isSequence) x = body.add(ops::sequenceAt(), {x, iteration});
        }
        return ops::LoopResults{.collected = node.inlineGraph("body", body, arguments)};
      });
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"If", lowerIf},
    {"Loop", lowerLoop},
    {"Scan", lowerScan},
    {"SequenceMap", lowerSequenceMap},
});

}  // namespace

std::span<const Lowering> controlLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
