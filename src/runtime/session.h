#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/arena.h"
#include "runtime/program.h"

namespace lanewise {

struct StepProfile {
  const Node* node;
  /// Of the first output.
  Shape shape;
  double milliseconds;
  double flops;
};

/// A loaded model: its graph, its plans for the shapes that it last saw, and at most one run.
///
/// A run is `start`, then `advance` until that returns true, then `finish`. After an error or an
/// abort, `cancel` frees what it held, and the session is ready for the next.
class Session {
 public:
  explicit Session(Graph graph);

  const Graph& graph() const { return graph_; }

  /// What is known of the outputs for inputs of these shapes, without running.
  std::vector<TensorInfo> inferShapes(std::span<const Shape> shapes) const;

  /// There is one feed for each input.
  void start(std::span<const Tensor> feeds, bool profiling);
  /// Runs at least one step, and goes on for up to `milliseconds`. Returns whether all are done.
  bool advance(double milliseconds);
  std::vector<Tensor> finish();
  void cancel();

  /// Of the last run, if it was profiled.
  const std::vector<StepProfile>& profile() const { return profile_; }

 private:
  enum class Mode : uint8_t {
    /// Computed from shapes and constants when they were bound.
    Folded,
    Planned,
    /// Its shapes depend on data, so it is inferred and planned in each run.
    Deferred,
  };

  struct BoundStep {
    Mode mode = Mode::Deferred;
    Plan plan;
    size_t memoryBlock = 0;
  };

  struct BoundVariable {
    /// Of the step that computes it. An input counts as planned, and a constant as folded.
    Mode mode = Mode::Planned;
    bool changed = true;
    std::optional<size_t> block;
  };

  void bind(std::span<const Tensor> feeds);
  void bindStep(const Program::Step& step, BoundStep& bound);
  void runStep(const Program::Step& step, const BoundStep& bound);
  void drop(size_t variable);

  const Graph graph_;
  const Program program_;
  Environment values_;
  std::vector<BoundStep> steps_;
  std::vector<BoundVariable> variables_;
  Arena arena_;
  /// False until a bind has gone through, and again if one fails half-way.
  bool isBound_ = false;
  size_t nextStep_ = 0;
  bool profiling_ = false;
  std::vector<StepProfile> profile_;
};

}  // namespace lanewise
