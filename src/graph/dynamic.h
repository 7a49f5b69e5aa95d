#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/error.h"
#include "graph/graph.h"

// Operators that have no plan, because only running them tells what they give: control flow, and
// those on sequences and optionals.
namespace lanewise {

struct Subgraph {
  Graph graph;
  /// The node's inputs that the graph's last inputs stand for.
  Range captures;
  /// Why the graph cannot be computed. It is an error only for a run that comes to it.
  std::optional<Error> failure;

  /// Runs a step of loading, and keeps as the `failure` an error that a run could have avoided.
  void attempt(const auto& step) {
    try {
      if (!failure) step();
    } catch (const Error& error) {
      using enum ErrorCode;
      for (const ErrorCode fatal : {InvalidModel, LimitExceeded, OutOfMemory, Internal}) {
        if (error.code() == fatal) throw;
      }
      failure = error;
    }
  }
};

/// Runs the subgraphs of one node, one at a time.
class SubgraphRunner {
 public:
  virtual ~SubgraphRunner() = default;

  /// Has a subgraph run once the operator returns. The runner adds its captures to the arguments.
  virtual void call(size_t subgraph, std::span<const TensorInfo> arguments) = 0;
  /// How many calls have ended since the run came to this node.
  virtual int64_t callCount() const = 0;
  /// Of the last of them.
  virtual Outputs results() = 0;
};

/// `infer` sets the whole of each output, dtype included, whatever is known of the inputs.
class DynamicOperator : public Operator {
 public:
  void prepare(Planner& /*plan*/) const final {}

  /// Sets the outputs, or asks for a call, after which it is run again. Returning between calls is
  /// what lets a run pause inside a loop. Inputs and outputs own their elements.
  virtual void run(Inputs inputs, Outputs outputs, SubgraphRunner& runner) const = 0;

  std::vector<std::unique_ptr<Subgraph>> subgraphs;

 protected:
  static OperatorTraits dynamicTraits(std::string_view name) {
    return {.name = name, .isDynamic = true};
  }
};

/// A tensor input of a dynamic operator, in a run.
inline Tensor requireTensor(const TensorInfo& info) {
  if (!info.data) {
    fail(ErrorCode::TypeMismatch, "expected a tensor, got ",
         info.items ? "a sequence" : "an absent optional");
  }
  return info.tensor();
}

}  // namespace lanewise
