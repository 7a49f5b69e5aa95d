#include "runtime/calls.h"

namespace lanewise {

bool Calls::advance(Inputs inputs, Outputs outputs, Run& run) {
  inputs_ = {inputs.begin(), inputs.end()};
  if (!active_) {
    callCount_ = 0;
    op_.run(inputs, outputs, *this);
  }
  while (active_) {
    if (!active_->advance(run)) return false;
    std::exchange(active_, nullptr)->finish(results_);
    ++callCount_;
    op_.run(inputs, outputs, *this);
    results_.clear();
    // A body may have no step that would look at the clock.
    run.tick();
    if (active_ && run.isOutOfTime()) return false;
  }
  return true;
}

void Calls::cancel() {
  if (active_) std::exchange(active_, nullptr)->cancel();
  results_.clear();
}

void Calls::call(size_t subgraph, std::span<const TensorInfo> arguments) {
  const auto& [graph, captures, failure] = *op_.subgraphs[subgraph];
  if (failure) throw Error(*failure);
  arguments_.clear();
  for (const TensorInfo& argument : arguments) arguments_.push_back(&argument);
  arguments_.append_range(inputs_.subspan(captures.begin, captures.size()));

  std::unique_ptr<Executor>& executor = executors_[subgraph];
  if (!executor) executor = std::make_unique<Executor>(graph);
  executor->start(arguments_);
  active_ = executor.get();
}

}  // namespace lanewise
