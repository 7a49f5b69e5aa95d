#include "runtime/program.h"

namespace lanewise {
namespace {

void findLifetimes(Program& program) {
  std::vector<bool> isReadLater(program.variables.size());
  for (const size_t output : program.outputs) {
    isReadLater[output] = true;
    program.variables[output].needsStorage = true;
  }
  for (size_t index = program.steps.size(); index-- > 0;) {
    Program::Step& step = program.steps[index];
    const auto touch = [&](size_t variable) {
      if (variable == Program::kAbsent || isReadLater[variable]) return;
      isReadLater[variable] = true;
      program.variables[variable].lastStep = index;
      step.expiring.push_back(variable);
    };
    for (size_t output = step.outputs.begin; output < step.outputs.end; ++output) touch(output);
    for (const size_t input : step.inputs) {
      touch(input);
      if (step.traits.isDynamic && input != Program::kAbsent) {
        program.variables[input].needsStorage = true;
      }
    }

    if (step.traits.isView) {
      const Program::Variable& view = program.variables[step.outputs.begin];
      Program::Variable& viewed = program.variables[step.inputs[0]];
      viewed.lastStep = std::max(viewed.lastStep, view.lastStep);
      viewed.needsStorage |= view.needsStorage;
    }
  }
}

}  // namespace

Program::Program(const Graph& graph) : inputCount(graph.inputs().size()) {
  std::vector<size_t> indices(graph.valueCount(), kAbsent);
  const auto indexOf = [&](const Value* value) {
    if (!value) return kAbsent;
    size_t& index = indices[value->index];
    if (index == kAbsent) {
      index = variables.size();
      variables.push_back({.value = value, .needsStorage = value->info.dtype == DType::String});
    }
    return index;
  };
  steps.reserve(graph.nodes().size());
  for (const Port& input : graph.inputs()) indexOf(input.value);
  for (const Node& node : graph.nodes()) {
    Step& step = steps.emplace_back(&node, node.op->traits());
    for (const Value* input : node.inputs) step.inputs.push_back(indexOf(input));
    step.outputs = {variables.size(), variables.size() + node.outputs.size()};
    for (const Value* output : node.outputs) indexOf(output);
  }
  for (const Port& output : graph.outputs()) outputs.push_back(indexOf(output.value));
  findLifetimes(*this);
}

Environment::Environment(const Program& program) {
  infos_.reserve(program.variables.size());
  for (const Program::Variable& variable : program.variables)
    infos_.push_back(variable.value->info);
}

Inputs Environment::inputsOf(const Program::Step& step) {
  arguments_.clear();
  for (const size_t input : step.inputs) {
    arguments_.push_back(input == Program::kAbsent ? nullptr : &infos_[input]);
  }
  return arguments_;
}

}  // namespace lanewise
