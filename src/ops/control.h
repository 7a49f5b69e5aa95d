#pragma once

#include <functional>

#include "graph/graph.h"

// Branches and loops. Each takes functions that add a body's nodes to the graph that they are
// given, and that may use any outer value. Such a function may be called more than once.
namespace lanewise::ops {

using BranchBuilder = std::function<Values(Graph& body)>;

/// The results of one branch or the other. With a constant condition, that branch is built straight
/// into `graph`. A branch that does not fit its inputs fails only the runs that take it.
Values addIf(Graph& graph, Value* condition, const BranchBuilder& whenTrue,
             const BranchBuilder& whenFalse);

struct LoopInputs {
  /// Null for no limit.
  Value* maxTrips = nullptr;
  /// Whether to run the first iteration. Null for true.
  Value* condition = nullptr;
  /// What each iteration hands to the next. Their shapes may change on the way.
  Values carried;
};

struct LoopResults {
  /// Whether to run another iteration. Null for true.
  Value* condition = nullptr;
  Values carried;
  /// Tensors to keep from every iteration.
  Values collected;
};

/// `iteration` is an int64 scalar that counts from zero.
using LoopBuilder =
    std::function<LoopResults(Graph& body, Value* iteration, const Values& carried)>;

/// The last carried values, and then a sequence for each collected one.
Values addLoop(Graph& graph, const LoopInputs& inputs, const LoopBuilder& buildBody);

/// One tensor of all that a loop has collected, even if it never ran.
Value* stackCollected(Graph& graph, Value* sequence, int64_t axis = 0);

}  // namespace lanewise::ops
