#pragma once

#include <unordered_map>
#include <vector>

#include "base/buffer.h"
#include "graph/graph.h"

namespace lanewise {

/// A step inside a loop has the sums over all iterations.
struct StepProfile {
  const Node* node;
  /// Of the first output.
  Shape shape;
  double milliseconds;
  double flops;
};

/// What the graphs of a model share in a run: the clock, the profile and scratch memory.
class Run {
 public:
  void start(bool profiling);
  /// Gives the steps that follow this long.
  void allow(double milliseconds);
  bool isOutOfTime() const { return now_ > deadline_; }

  /// Returns the time since the last call.
  double tick();
  bool isProfiling() const { return profiling_; }
  void record(const StepProfile& step);
  const std::vector<StepProfile>& profile() const { return profile_; }

  /// For a step that has no place in an arena. Valid until the next call.
  std::byte* scratch(size_t bytes);

 private:
  bool profiling_ = false;
  bool isTimed_ = false;
  double now_ = 0;
  double deadline_ = 0;
  std::vector<StepProfile> profile_;
  std::unordered_map<const Node*, size_t> rows_;
  Buffer scratch_;
};

}  // namespace lanewise
