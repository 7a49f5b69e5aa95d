#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/size.h"
#include "graph/tensor_info.h"
#include "kernels/window.h"
#include "parallel/cost.h"

namespace lanewise {

/// The inputs of a node. An optional one that is absent is null.
class Inputs {
 public:
  Inputs(const std::vector<const TensorInfo*>& items) : items_(items) {}
  explicit Inputs(std::span<const TensorInfo* const> items) : items_(items) {}

  size_t size() const { return items_.size(); }
  const TensorInfo& operator[](size_t index) const { return *items_[index]; }
  const TensorInfo* optional(size_t index) const {
    return index < size() ? items_[index] : nullptr;
  }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::span<const TensorInfo* const> items_;
};

using Outputs = std::span<TensorInfo>;

/// Memory whose address only a run knows: an input, an output, or part of the scratch block.
struct Slot {
  enum class Kind : uint8_t { Input, Output, Scratch };

  Kind kind = Kind::Scratch;
  /// For scratch, the offset in bytes.
  size_t index = 0;
};

/// The addresses of one run.
struct Frame {
  Inputs inputs;
  Outputs outputs;
  std::byte* scratch;
  /// Private to whoever runs this range of units. It holds nothing from one call to the next.
  std::byte* workspace;

  std::byte* address(Slot slot) const;

  template <class T = std::byte>
  T* at(Slot slot) const {
    return reinterpret_cast<T*>(address(slot));
  }
};

/// Work in independent units. Running them in any partition and order gives the same bytes.
///
/// Units may run at once on several threads. So unless there is only one, each writes only its own
/// bytes and the workspace, and calls no JavaScript. They may throw.
struct Stage {
  size_t units;
  std::function<void(const Frame&, Range)> run;
  mutable parallel::Cost cost;
};

Stage conversionStage(DType from, Slot source, DType to, Slot target, size_t count);

/// Says that a plan's only stage goes down a batch of images line by line, and reads no lines of
/// its first input but those under the window.
struct LineOrder {
  kernels::WindowAxis axis;
  size_t unitsEach;
};

/// How to compute an operator for concrete shapes: stages to run in order, and the memory that
/// they need beside the inputs and outputs.
struct Plan {
  std::vector<Stage> stages;
  size_t scratchBytes = 0;
  size_t workspaceBytes = 0;
  /// Twice the multiply-adds of a direct computation, for profiles.
  double flops = 0;
  std::optional<LineOrder> lines;

  size_t memoryBytes() const { return checkedAdd(scratchBytes, workspaceBytes); }
  /// `memory` holds `memoryBytes()`.
  void run(Inputs inputs, Outputs outputs, std::byte* memory) const;
};

/// What `Operator::prepare` writes a plan with.
class Planner {
 public:
  Planner(Inputs inputs, std::span<const TensorInfo> outputs) : inputs(inputs), outputs(outputs) {}

  static Slot input(size_t index) { return {Slot::Kind::Input, index}; }
  static Slot output(size_t index = 0) { return {Slot::Kind::Output, index}; }
  /// These two add a stage that converts, where the tensor has another dtype.
  Slot inputAs(size_t index, DType dtype);
  Slot outputAs(DType dtype);

  Slot scratch(size_t count, size_t elementSize);
  void reserveWorkspace(size_t bytes);
  void countMultiplyAdds(size_t results, size_t depth);

  void add(size_t units, auto run) { add({units, std::move(run)}); }
  void add(Stage stage);
  /// Adds a stage that has as many units for each output line of the window, in order.
  void addByLines(const kernels::Window& window, Stage stage) {
    const bool isAlone = plan_.stages.empty() && deferred_.empty() && window.depth.isAbsent();
    if (isAlone) plan_.lines = {window.height, stage.units / window.outputLines()};
    add(std::move(stage));
  }
  /// Adds a stage that runs after all that are added from now on.
  void defer(Stage stage) { deferred_.push_back(std::move(stage)); }

  Plan finish() &&;

  const Inputs inputs;
  const std::span<const TensorInfo> outputs;

 private:
  Plan plan_;
  std::vector<Stage> deferred_;
};

}  // namespace lanewise
