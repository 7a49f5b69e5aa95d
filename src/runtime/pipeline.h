#pragma once

#include <vector>

#include "graph/plan.h"

// Steps that go down an image together, a band of lines at a time. What one hands to the next is
// used while it is in cache, and never exists as a whole.
namespace lanewise {

inline constexpr size_t kMostPipedSteps = 8;

struct PipedStep {
  /// It has `lines`. Its output is the first input of the next step.
  const Plan* plan;
  std::vector<const TensorInfo*> inputs;
  size_t outputBytes;
};

/// A plan whose output is that of the last step. It reads the inputs where the steps point.
Plan pipelineOf(std::vector<PipedStep> steps);

}  // namespace lanewise
