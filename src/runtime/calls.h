#pragma once

#include "graph/dynamic.h"
#include "runtime/executor.h"

namespace lanewise {

/// Drives one dynamic operator through its calls. Each subgraph has an executor from its first call
/// on, so plans and arenas last across iterations and runs.
class Calls final : public SubgraphRunner {
 public:
  explicit Calls(const DynamicOperator& op) : op_(op), executors_(op.subgraphs.size()) {}

  /// Starts the operator, or resumes it. Returns false if the run's time ended first.
  bool advance(Inputs inputs, Outputs outputs, Run& run);
  void cancel();

  void call(size_t subgraph, std::span<const TensorInfo> arguments) override;
  int64_t callCount() const override { return callCount_; }
  Outputs results() override { return results_; }

 private:
  const DynamicOperator& op_;
  std::vector<std::unique_ptr<Executor>> executors_;
  Executor* active_ = nullptr;
  int64_t callCount_ = 0;
  /// The node's, during `advance`.
  std::span<const TensorInfo* const> inputs_;
  std::vector<const TensorInfo*> arguments_;
  std::vector<TensorInfo> results_;
};

}  // namespace lanewise
