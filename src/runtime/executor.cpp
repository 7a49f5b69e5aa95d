#include "runtime/executor.h"

#include <cstring>

#include "base/error.h"
#include "graph/evaluate.h"
#include "parallel/pool.h"
#include "runtime/calls.h"
#include "runtime/pipeline.h"

namespace lanewise {
namespace {

decltype(auto) atNode(const Program::Step& step, const auto& action) {
  return withContext([&] { return step.node->label(); }, action);
}

/// Lists all that a step's plan can depend on, or nothing if that is too much to compare.
void describeInputs(const Program::Step& step, Inputs inputs, std::vector<int64_t>& key) {
  constexpr size_t kMaxParameterBytes = 1024;
  key.assign(1, 0);
  bool isComparable = true;
  for (size_t index = 0; index < inputs.size(); ++index) {
    if (!inputs.optional(index) || step.node->inputs[index]->isConstant()) continue;
    const TensorInfo& input = inputs[index];
    if (!input.data) requireTensor(input);
    key.push_back(input.rank());
    for (const Dim dim : input.dims) key.push_back(dim.number());
    if (!step.traits.isParameter(index)) continue;

    const size_t bytes = input.bytes();
    isComparable &= bytes <= kMaxParameterBytes && input.dtype != DType::String;
    if (!isComparable) continue;
    const size_t end = key.size();
    key.resize(end + roundUp(bytes, sizeof(int64_t)) / sizeof(int64_t));
    std::memcpy(key.data() + end, input.data, bytes);
  }
  if (!isComparable) key.clear();
}

}  // namespace

Executor::Executor(const Graph& graph)
    : program_(graph),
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
      if (variable.needsStorage || step.traits.isView) continue;
      variables_[output].block = arena_.addBlock(index, variable.lastStep);
    }
    steps_[index].memoryBlock = arena_.addBlock(index, index);
    if (const auto* op = step.node->as<DynamicOperator>()) {
      steps_[index].calls = std::make_unique<Calls>(*op);
    }
  }
}

Executor::~Executor() = default;

std::vector<TensorInfo> Executor::inferShapes(std::span<const std::optional<Shape>> shapes) const {
  Environment values(program_);
  for (size_t input = 0; input < shapes.size(); ++input) {
    if (const auto& shape = shapes[input]) values[input].setDims(Dims(std::from_range, *shape));
  }
  for (const Program::Step& step : program_.steps) {
    atNode(step, [&] { propagate(*step.node->op, values.inputsOf(step), values.outputsOf(step)); });
  }
  std::vector<TensorInfo> outputs;
  for (const size_t output : program_.outputs) outputs.push_back(values[output]);
  return outputs;
}

void Executor::bind(Inputs arguments) {
  bool anyChanged = !isBound_;
  for (size_t input = 0; input < arguments.size(); ++input) {
    const TensorInfo& given = arguments[input];
    TensorInfo& info = values_[input];
    // Sequences and absent optionals have no shape, which defers all that reads them.
    const bool ranked = given.data != nullptr;
    variables_[input].changed = info.ranked != ranked || (ranked && info.dims != given.dims);
    anyChanged |= variables_[input].changed;
    info.ranked = ranked;
    info.dims = ranked ? given.dims : Dims();
  }
  if (!anyChanged) return;

  const bool wasBound = std::exchange(isBound_, false);
  for (BoundVariable& variable : std::span(variables_).subspan(arguments.size())) {
    variable.changed = false;
  }
  const auto hasChanged = [&](size_t input) {
    return input != Program::kAbsent && variables_[input].changed;
  };
  for (size_t index = 0; index < steps_.size(); ++index) {
    const Program::Step& step = program_.steps[index];
    if (wasBound && std::ranges::none_of(step.inputs, hasChanged)) continue;
    atNode(step, [&] { bindStep(step, steps_[index]); });
  }
  formPipelines();
  arena_.place();
  isBound_ = true;
}

void Executor::bindStep(const Program::Step& step, BoundStep& bound) {
  const Operator& op = *step.node->op;
  const Inputs inputs = values_.inputsOf(step);
  const Outputs outputs = values_.outputsOf(step);
  const Mode previousMode = std::exchange(bound.mode, Mode::Deferred);
  const Dims previousDims = outputs[0].dims;

  const auto isDeferred = [&](size_t input) {
    return input != Program::kAbsent && variables_[input].mode == Mode::Deferred;
  };
  if (!bound.calls && std::ranges::none_of(step.inputs, isDeferred)) {
    bound.planKey.clear();
    propagate(op, inputs, outputs);
    if (canPlan(op, inputs, outputs)) bound.mode = outputs[0].data ? Mode::Folded : Mode::Planned;
  }
  const bool isPlanned = bound.mode == Mode::Planned;
  if (isPlanned) bound.plan = makePlan(op, inputs, outputs);
  arena_.resize(bound.memoryBlock, isPlanned ? bound.plan.memoryBytes() : 0);

  const bool changed = bound.mode != previousMode || bound.mode == Mode::Folded ||
                       (isPlanned && (outputs.size() > 1 || outputs[0].dims != previousDims));
  for (size_t output = step.outputs.begin; output < step.outputs.end; ++output) {
    BoundVariable& variable = variables_[output];
    variable.mode = bound.mode;
    variable.changed = changed;
    if (variable.block) arena_.resize(*variable.block, isPlanned ? values_[output].bytes() : 0);
    drop(output);
  }
}

bool Executor::pipesToNext(size_t index) {
  const auto goesByLines = [&](size_t at) {
    return at < steps_.size() && steps_[at].mode == Mode::Planned && steps_[at].plan.lines;
  };
  const size_t output = program_.steps[index].outputs.begin;
  // Threads would each compute the lines where their bands meet, which costs more than is saved.
  return goesByLines(index) && goesByLines(index + 1) && !parallel::hasIdleHelpers() &&
         program_.steps[index + 1].inputs[0] == output &&
         program_.variables[output].value->uses == 1 &&
         values_[output].bytes() >= kernels::kUncachedBytes;
}

void Executor::formPipelines() {
  for (size_t first = 0, end = 0; first < steps_.size(); first = end) {
    for (end = first + 1; end - first < kMostPipedSteps && pipesToNext(end - 1);) ++end;
    if (end - first == 1 && steps_[first].stepsRun == 1) continue;

    std::vector<PipedStep> piped;
    for (size_t index = first; index < end; ++index) {
      const Program::Step& step = program_.steps[index];
      BoundStep& bound = steps_[index];
      bound.pipeline = nullptr;
      bound.stepsRun = index == first ? end - first : 0;
      arena_.setTime(index, first);
      if (bound.mode != Mode::Planned) continue;
      const Inputs inputs = values_.inputsOf(step);
      piped.push_back(
          {&bound.plan, {inputs.begin(), inputs.end()}, values_[step.outputs.begin].bytes()});
      arena_.resize(bound.memoryBlock, end - first == 1 ? bound.plan.memoryBytes() : 0);
      if (const auto block = variables_[step.outputs.begin].block) {
        arena_.resize(*block, index + 1 == end ? piped.back().outputBytes : 0);
      }
    }
    if (end - first == 1) continue;
    steps_[first].pipeline = std::make_unique<Plan>(pipelineOf(std::move(piped)));
    arena_.resize(steps_[first].memoryBlock, steps_[first].pipeline->memoryBytes());
  }
}

void Executor::start(Inputs arguments) {
  bind(arguments);
  for (size_t input = 0; input < arguments.size(); ++input) {
    values_[input].setStorage(arguments[input].storage);
    values_[input].items = arguments[input].items;
  }
  nextStep_ = 0;
  isRunning_ = true;
}

void Executor::planDeferred(const Program::Step& step, BoundStep& bound) {
  const Inputs given = values_.inputsOf(step);
  describeInputs(step, given, currentKey_);
  if (!currentKey_.empty() && currentKey_ == bound.planKey) return;
  bound.planKey.clear();

  // The plan will serve other elements, so the operator sees only those that the key holds.
  std::vector<TensorInfo> withoutElements;
  withoutElements.reserve(given.size());
  std::vector<const TensorInfo*> inputs(given.begin(), given.end());
  for (size_t index = 0; index < inputs.size(); ++index) {
    if (!inputs[index] || step.traits.isParameter(index) ||
        step.node->inputs[index]->isConstant()) {
      continue;
    }
    inputs[index] = &withoutElements.emplace_back(given[index]);
    withoutElements.back().setStorage(nullptr);
  }
  const Outputs outputs = values_.outputsOf(step);
  inferOutputs(*step.node->op, inputs, outputs);
  requireConcrete(outputs);
  bound.plan = makePlan(*step.node->op, inputs, outputs);
  bound.planKey = currentKey_;
}

void Executor::runStep(size_t index, Run& run) {
  BoundStep& bound = steps_[index];
  const Program::Step& step = program_.steps[index + bound.stepsRun - 1];
  const bool isDeferred = bound.mode == Mode::Deferred;
  if (isDeferred) planDeferred(step, bound);
  const Inputs inputs = values_.inputsOf(step);
  const Outputs outputs = values_.outputsOf(step);
  if (step.traits.isView) return evaluate(*step.node->op, inputs, outputs);

  for (size_t output = step.outputs.begin; output < step.outputs.end; ++output) {
    TensorInfo& info = values_[output];
    if (const auto block = variables_[output].block; block && !isDeferred) {
      info.data = arena_.address(*block);
    } else {
      info.setStorage(Storage::allocate(info.dtype, info.size()));
    }
  }
  bound.planToRun().run(
      inputs, outputs,
      isDeferred ? run.scratch(bound.plan.memoryBytes()) : arena_.address(bound.memoryBlock));
}

bool Executor::advance(Run& run) {
  for (; nextStep_ < steps_.size(); ++nextStep_) {
    if (run.isOutOfTime()) return false;
    const Program::Step& step = program_.steps[nextStep_];
    BoundStep& bound = steps_[nextStep_];
    if (bound.mode != Mode::Folded && bound.stepsRun > 0) {
      const bool isDone = atNode(step, [&] {
        if (bound.calls) {
          return bound.calls->advance(values_.inputsOf(step), values_.outputsOf(step), run);
        }
        runStep(nextStep_, run);
        return true;
      });
      if (!isDone) return false;
      const double milliseconds = run.tick();
      if (run.isProfiling() && !step.traits.isView) {
        const TensorInfo& first =
            values_[program_.steps[nextStep_ + bound.stepsRun - 1].outputs.begin];
        run.record({step.node, first.data ? first.shape() : Shape(), milliseconds,
                    bound.planToRun().flops});
      }
    }
    for (const size_t variable : step.expiring) drop(variable);
  }
  return true;
}

void Executor::finish(std::vector<TensorInfo>& results) {
  results.clear();
  for (const size_t output : program_.outputs) results.push_back(values_[output]);
  for (const size_t output : program_.outputs) drop(output);
  for (size_t input = 0; input < program_.inputCount; ++input) drop(input);
  isRunning_ = false;
}

void Executor::cancel() {
  if (!std::exchange(isRunning_, false)) return;
  if (nextStep_ < steps_.size() && steps_[nextStep_].calls) steps_[nextStep_].calls->cancel();
  for (size_t variable = 0; variable < variables_.size(); ++variable) drop(variable);
}

void Executor::drop(size_t variable) {
  if (variables_[variable].mode == Mode::Folded) return;
  values_[variable].setStorage(nullptr);
  values_[variable].items = nullptr;
}

}  // namespace lanewise
