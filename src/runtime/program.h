#pragma once

#include <vector>

#include "graph/graph.h"

namespace lanewise {

/// A graph as numbered values and steps, with the lifetime of each value. It holds all that does
/// not depend on shapes.
struct Program {
  static constexpr size_t kAbsent = SIZE_MAX;

  struct Variable {
    const Value* value;
    /// The last step that needs its bytes, through any view of it.
    size_t lastStep = 0;
    /// Its bytes go to the caller or to a dynamic operator, or hold strings, so they cannot lie in
    /// an arena.
    bool needsStorage = false;
  };

  struct Step {
    const Node* node;
    OperatorTraits traits;
    /// Indices of variables, or `kAbsent`.
    std::vector<size_t> inputs;
    Range outputs;
    /// The variables that no later step reads.
    std::vector<size_t> expiring;
  };

  explicit Program(const Graph& graph);

  size_t inputCount;
  /// The graph's inputs come first.
  std::vector<Variable> variables;
  std::vector<Step> steps;
  std::vector<size_t> outputs;
};

/// A `TensorInfo` for each variable of a program.
class Environment {
 public:
  explicit Environment(const Program& program);

  TensorInfo& operator[](size_t variable) { return infos_[variable]; }
  /// Valid until the next call.
  Inputs inputsOf(const Program::Step& step);
  Outputs outputsOf(const Program::Step& step) {
    return std::span(infos_).subspan(step.outputs.begin, step.outputs.size());
  }

 private:
  std::vector<TensorInfo> infos_;
  std::vector<const TensorInfo*> arguments_;
};

}  // namespace lanewise
