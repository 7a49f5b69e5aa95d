#include "runtime/session.h"

#include <chrono>
#include <cmath>

#include "base/error.h"
#include "graph/evaluate.h"
#include "runtime/ports.h"

namespace lanewise {
namespace {

double nowMilliseconds() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::milli>(now).count();
}

void atNode(const Program::Step& step, const auto& action) {
  withContext([&] { return step.node->label(); }, action);
}

}  // namespace

Session::Session(Graph graph)
    : graph_(std::move(graph)),
      program_(graph_),
      values_(program_),
      steps_(program_.steps.size()),
      variables_(program_.variables.size()) {
  for (size_t variable = 0; variable < variables_.size(); ++variable) {
    if (values_[variable].data) variables_[variable].mode = Mode::Folded;
  }
  for (size_t index = 0; index < steps_.size(); ++index) {
    const Program::Step& step = program_.steps[index];
    for (size_t output = step.outputs.begin; output < step.outputs.end; ++output) {
      const Program::Variable& variable = program_.variables[output];
      if (variable.needsStorage || step.node->op->traits().isView) continue;
      variables_[output].block = arena_.addBlock(index, variable.lastStep);
    }
    steps_[index].memoryBlock = arena_.addBlock(index, index);
  }
}

std::vector<TensorInfo> Session::inferShapes(std::span<const Shape> shapes) const {
  Environment values(program_);
  for (size_t input = 0; input < shapes.size(); ++input) {
    checkFeed(graph_.inputs()[input], values[input].dtype, shapes[input]);
    values[input].setDims(Dims(std::from_range, shapes[input]));
  }
  for (const Program::Step& step : program_.steps) {
    atNode(step, [&] { propagate(*step.node->op, values.inputsOf(step), values.outputsOf(step)); });
  }
  std::vector<TensorInfo> outputs;
  for (const size_t output : program_.outputs) outputs.push_back(values[output]);
  return outputs;
}

void Session::bind(std::span<const Tensor> feeds) {
  bool anyChanged = !isBound_;
  for (size_t input = 0; input < feeds.size(); ++input) {
    checkFeed(graph_.inputs()[input], feeds[input].dtype(), feeds[input].shape());
    anyChanged |= values_[input].dims != Dims(std::from_range, feeds[input].shape());
  }
  if (!anyChanged) return;

  const bool wasBound = std::exchange(isBound_, false);
  for (BoundVariable& variable : variables_) variable.changed = false;
  for (size_t input = 0; input < feeds.size(); ++input) {
    const Dims dims(std::from_range, feeds[input].shape());
    variables_[input].changed = values_[input].dims != dims;
    values_[input].setDims(dims);
  }
  const auto hasChanged = [&](size_t input) {
    return input != Program::kAbsent && variables_[input].changed;
  };
  for (size_t index = 0; index < steps_.size(); ++index) {
    const Program::Step& step = program_.steps[index];
    if (wasBound && std::ranges::none_of(step.inputs, hasChanged)) continue;
    atNode(step, [&] { bindStep(step, steps_[index]); });
  }
  arena_.place();
  isBound_ = true;
}

void Session::bindStep(const Program::Step& step, BoundStep& bound) {
  const Operator& op = *step.node->op;
  const Inputs inputs = values_.inputsOf(step);
  const Outputs outputs = values_.outputsOf(step);
  const bool wasPlanned = bound.mode == Mode::Planned && outputs.size() == 1;
  const Dims previous = outputs[0].dims;

  bound.mode = Mode::Deferred;
  const auto isDeferred = [&](size_t input) {
    return input != Program::kAbsent && variables_[input].mode == Mode::Deferred;
  };
  if (std::ranges::none_of(step.inputs, isDeferred)) {
    propagate(op, inputs, outputs);
    if (canPlan(op, inputs, outputs)) bound.mode = outputs[0].data ? Mode::Folded : Mode::Planned;
  }
  const bool isPlanned = bound.mode == Mode::Planned;
  bound.plan = isPlanned ? makePlan(op, inputs, outputs) : Plan();
  arena_.resize(bound.memoryBlock, bound.plan.memoryBytes());

  for (size_t output = step.outputs.begin; output < step.outputs.end; ++output) {
    BoundVariable& variable = variables_[output];
    variable.mode = bound.mode;
    variable.changed = !wasPlanned || !isPlanned || outputs[0].dims != previous;
    if (variable.block) arena_.resize(*variable.block, isPlanned ? values_[output].bytes() : 0);
    drop(output);
  }
}

void Session::start(std::span<const Tensor> feeds, bool profiling) {
  bind(feeds);
  for (size_t input = 0; input < feeds.size(); ++input)
    values_[input].setStorage(feeds[input].storage());
  nextStep_ = 0;
  profiling_ = profiling;
  profile_.clear();
}

void Session::runStep(const Program::Step& step, const BoundStep& bound) {
  const Operator& op = *step.node->op;
  const Inputs inputs = values_.inputsOf(step);
  const Outputs outputs = values_.outputsOf(step);
  if (bound.mode == Mode::Deferred) inferOutputs(op, inputs, outputs);
  if (bound.mode == Mode::Deferred || op.traits().isView) return evaluate(op, inputs, outputs);

  for (size_t output = step.outputs.begin; output < step.outputs.end; ++output) {
    TensorInfo& info = values_[output];
    if (const auto block = variables_[output].block) {
      info.data = arena_.address(*block);
    } else {
      info.setStorage(Storage::allocate(info.dtype, info.size()));
    }
  }
  bound.plan.run(inputs, outputs, arena_.address(bound.memoryBlock));
}

bool Session::advance(double milliseconds) {
  // Reading the clock is a call out of wasm, so a plain run does without.
  const bool timed = profiling_ || std::isfinite(milliseconds);
  double now = timed ? nowMilliseconds() : 0;
  const double deadline = now + milliseconds;
  while (nextStep_ < steps_.size() && now <= deadline) {
    const Program::Step& step = program_.steps[nextStep_];
    const BoundStep& bound = steps_[nextStep_++];
    if (bound.mode == Mode::Folded) continue;
    atNode(step, [&] { runStep(step, bound); });
    const double started = std::exchange(now, timed ? nowMilliseconds() : 0);
    if (profiling_ && !step.node->op->traits().isView) {
      profile_.push_back(
          {step.node, values_[step.outputs.begin].shape(), now - started, bound.plan.flops});
    }
    for (const size_t variable : step.expiring) drop(variable);
  }
  return nextStep_ == steps_.size();
}

std::vector<Tensor> Session::finish() {
  std::vector<Tensor> results;
  results.reserve(program_.outputs.size());
  for (const size_t output : program_.outputs) results.push_back(values_[output].tensor());
  cancel();
  return results;
}

void Session::cancel() {
  for (size_t variable = 0; variable < variables_.size(); ++variable) drop(variable);
}

void Session::drop(size_t variable) {
  if (variables_[variable].mode != Mode::Folded) values_[variable].setStorage(nullptr);
}

}  // namespace lanewise
