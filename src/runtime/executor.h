#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "runtime/arena.h"
#include "runtime/program.h"
#include "runtime/run.h"

namespace lanewise {

class Calls;

/// Runs one graph, and keeps its plans and its arena for the shapes that it last saw.
///
/// A run is `start`, then `advance` until that returns true, then `finish`. After an error or an
/// abort, `cancel` frees what it held, and the executor is ready for the next.
class Executor {
 public:
  /// The graph must outlive this.
  explicit Executor(const Graph& graph);
  Executor(const Executor&) = delete;
  ~Executor();

  /// What is known of the outputs for inputs of these shapes, without running.
  std::vector<TensorInfo> inferShapes(std::span<const std::optional<Shape>> shapes) const;

  /// There is one argument for each input, of its type.
  void start(Inputs arguments);
  /// Returns false if the run's time ended first.
  bool advance(Run& run);
  void finish(std::vector<TensorInfo>& results);
  void cancel();

 private:
  enum class Mode : uint8_t {
    /// Computed from shapes and constants when they were bound.
    Folded,
    Planned,
    /// Its shapes depend on data, so it is planned when a run comes to it.
    Deferred,
  };

  struct BoundStep {
    Mode mode = Mode::Deferred;
    Plan plan;
    size_t memoryBlock = 0;
    /// The shapes and parameters that a deferred step's plan is for. Empty if it has none to keep.
    std::vector<int64_t> planKey;
    /// The first step of a pipeline runs all of them by this plan, and the others run none.
    std::unique_ptr<Plan> pipeline;
    size_t stepsRun = 1;
    /// For a dynamic operator only.
    std::unique_ptr<Calls> calls;

    const Plan& planToRun() const { return pipeline ? *pipeline : plan; }
  };

  struct BoundVariable {
    /// Of the step that computes it. An input counts as planned, and a constant as folded.
    Mode mode = Mode::Planned;
    bool changed = true;
    std::optional<size_t> block;
  };

  void bind(Inputs arguments);
  void bindStep(const Program::Step& step, BoundStep& bound);
  bool pipesToNext(size_t index);
  void formPipelines();
  void planDeferred(const Program::Step& step, BoundStep& bound);
  void runStep(size_t index, Run& run);
  void drop(size_t variable);

  const Program program_;
  Environment values_;
  std::vector<BoundStep> steps_;
  std::vector<BoundVariable> variables_;
  Arena arena_;
  /// False until a bind has gone through, and again if one fails half-way.
  bool isBound_ = false;
  bool isRunning_ = false;
  size_t nextStep_ = 0;
  /// Kept so that checking a key allocates nothing.
  std::vector<int64_t> currentKey_;
};

}  // namespace lanewise
