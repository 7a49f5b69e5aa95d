#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "graph/module.h"
#include "runtime/batching/proof.h"
#include "runtime/executor.h"
#include "runtime/ports.h"

namespace lanewise {

/// A loaded model: its signatures, the state that they share, and at most one run.
///
/// A run is `start`, then `advance` until that returns true, then `finish`. After an error or an
/// abort, `cancel` frees what it held, and the session is ready for the next. Lists of inputs and
/// outputs leave out the ports of the state.
class Session {
 public:
  explicit Session(Module module);

  const std::vector<Signature>& signatures() const { return module_.signatures; }

  /// What is known of the outputs for inputs of these shapes, without running.
  std::vector<TensorInfo> inferShapes(size_t signature, std::span<const Shape> shapes) const;

  struct BatchPlan {
    /// To give `start` as the signature. If it is another, it is a graph from `divideByRows`.
    size_t index;
    std::vector<std::optional<size_t>> outputAxes;
  };
  /// How to run `count` rows at once. Fails if there is no proof that they would stay apart.
  BatchPlan planBatch(size_t signature, std::span<const batching::Sample> samples, size_t count);

  void start(size_t signature, std::span<const Payload> feeds, bool profiling);
  /// Runs at least one step, and goes on for up to `milliseconds`. Returns whether all are done.
  bool advance(double milliseconds);
  /// Gives the results to `deliver`, and replaces the state only if that returns.
  void finish(const std::function<void(std::span<const Payload>)>& deliver);
  void cancel() { executors_[signature_].cancel(); }

  bool hasState() const { return !state_.empty(); }
  void resetState() { state_ = module_.initialState; }

  /// Of the last run, if it was profiled.
  const std::vector<StepProfile>& profile() const { return run_.profile(); }

 private:
  struct Divided {
    std::vector<batching::Division> divisions;
    Graph graph;
  };

  const Graph& graphAt(size_t index) const;

  const Module module_;
  std::deque<Divided> divided_;
  /// One for each signature, and then one for each divided graph.
  std::deque<Executor> executors_;
  std::vector<Tensor> state_;
  size_t signature_ = 0;
  Run run_;
};

}  // namespace lanewise
