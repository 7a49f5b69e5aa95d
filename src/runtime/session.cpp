#include "runtime/session.h"

#include "base/error.h"

namespace lanewise {

Session::Session(Module module) : module_(std::move(module)), state_(module_.initialState) {
  for (const Signature& signature : module_.signatures) executors_.emplace_back(signature.graph);
}

std::vector<TensorInfo> Session::inferShapes(size_t signature,
                                             std::span<const Shape> shapes) const {
  const Graph& graph = signatures()[signature].graph;
  std::vector<std::optional<Shape>> all;
  auto next = shapes.begin();
  for (const Port& input : graph.inputs()) {
    const Shape& shape = input.state ? state_[*input.state].shape() : *next++;
    checkFeed(input, input.value->info.dtype, shape);
    all.emplace_back(shape);
  }
  const std::vector<TensorInfo> inferred = executors_[signature].inferShapes(all);
  std::vector<TensorInfo> outputs;
  for (size_t index = 0; index < inferred.size(); ++index) {
    if (!graph.outputs()[index].state) outputs.push_back(inferred[index]);
  }
  return outputs;
}

const Graph& Session::graphAt(size_t index) const {
  const size_t own = signatures().size();
  return index < own ? signatures()[index].graph : divided_[index - own].graph;
}

Session::BatchPlan Session::planBatch(size_t signature, std::span<const batching::Sample> samples,
                                      size_t count) {
  if (hasState()) fail(ErrorCode::Unsupported, "the model has state");
  const Graph& graph = graphAt(signature);
  const auto [outputAxes, divisions] = batching::prove(graph, samples, count);
  if (divisions.empty()) return {signature, outputAxes};

  const size_t index =
      std::ranges::find(divided_, divisions, &Divided::divisions) - divided_.begin();
  if (index == divided_.size()) {
    divided_.emplace_back(divisions, batching::divideByRows(graph, divisions));
  }
  while (executors_.size() <= signatures().size() + index) {
    executors_.emplace_back(graphAt(executors_.size()));
  }
  return {signatures().size() + index, outputAxes};
}

void Session::start(size_t signature, std::span<const Payload> feeds, bool profiling) {
  const std::vector<Port>& inputs = graphAt(signature).inputs();
  std::vector<TensorInfo> given;
  given.reserve(inputs.size());
  std::vector<const TensorInfo*> arguments;
  auto next = feeds.begin();
  for (const Port& input : inputs) {
    given.push_back(input.state ? toArgument(input, std::vector{state_[*input.state]})
                                : toArgument(input, *next++));
    arguments.push_back(&given.back());
  }
  signature_ = signature;
  run_.start(profiling);
  executors_[signature].start(arguments);
}

bool Session::advance(double milliseconds) {
  run_.allow(milliseconds);
  return executors_[signature_].advance(run_);
}

void Session::finish(const std::function<void(std::span<const Payload>)>& deliver) {
  const std::vector<Port>& outputs = graphAt(signature_).outputs();
  std::vector<TensorInfo> values;
  executors_[signature_].finish(values);
  std::vector<Payload> results;
  std::vector<Tensor> state = state_;
  for (size_t index = 0; index < outputs.size(); ++index) {
    if (const auto slot = outputs[index].state) {
      state[*slot] = values[index].tensor();
    } else {
      results.push_back(toResult(outputs[index], values[index]));
    }
  }
  deliver(results);
  state_ = std::move(state);
}

}  // namespace lanewise
