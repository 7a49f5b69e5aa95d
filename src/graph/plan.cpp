#include "graph/plan.h"

#include "kernels/convert.h"
#include "parallel/pool.h"

namespace lanewise {
namespace {

/// Whether there is so little data that the work is not worth trying to share.
bool isTiny(Inputs inputs, std::span<const TensorInfo> outputs) {
  constexpr size_t kTinyBytes = 8 * 1024;
  const auto isSmall = [](const TensorInfo* info) { return !info || info->bytes() <= kTinyBytes; };
  return std::ranges::all_of(inputs, isSmall) &&
         std::ranges::all_of(outputs, [&](const TensorInfo& info) { return isSmall(&info); });
}

void runOnPool(const Stage& stage, const Frame& frame, size_t workspaceBytes) {
  const auto run = [&](Range units, std::byte* workspace) {
    stage.run({frame.inputs, frame.outputs, frame.scratch, workspace}, units);
  };
  parallel::run({stage.units, workspaceBytes, frame.workspace, run}, stage.cost);
}

}  // namespace

Stage conversionStage(DType from, Slot source, DType to, Slot target, size_t count) {
  return {count, [=](const Frame& frame, Range range) {
            kernels::convert(from, frame.at(source) + range.begin * sizeOf(from), to,
                             frame.at(target) + range.begin * sizeOf(to), range.size());
          }};
}

std::byte* Frame::address(Slot slot) const {
  switch (slot.kind) {
    case Slot::Kind::Input: return inputs[slot.index].data;
    case Slot::Kind::Output: return outputs[slot.index].data;
    case Slot::Kind::Scratch: return scratch + slot.index;
  }
  std::unreachable();
}

void Plan::run(Inputs inputs, Outputs outputs, std::byte* memory) const {
  const Frame frame{inputs, outputs, memory, memory + scratchBytes};
  for (const Stage& stage : stages) {
    if (parallel::mayRunPlainly(stage.units, stage.cost)) {
      stage.run(frame, {0, stage.units});
    } else {
      runOnPool(stage, frame, workspaceBytes);
    }
  }
  for (const TensorInfo& output : outputs) {
    if (output.dtype == DType::String) output.storage->adoptStrings();
  }
}

Slot Planner::inputAs(size_t index, DType dtype) {
  const TensorInfo& given = inputs[index];
  if (given.dtype == dtype) return input(index);
  const Slot converted = scratch(given.size(), sizeOf(dtype));
  add(conversionStage(given.dtype, input(index), dtype, converted, given.size()));
  return converted;
}

Slot Planner::outputAs(DType dtype) {
  const TensorInfo& wanted = outputs[0];
  if (wanted.dtype == dtype) return output();
  const Slot computed = scratch(wanted.size(), sizeOf(dtype));
  defer(conversionStage(dtype, computed, wanted.dtype, output(), wanted.size()));
  return computed;
}

Slot Planner::scratch(size_t count, size_t elementSize) {
  const Slot slot{Slot::Kind::Scratch, plan_.scratchBytes};
  plan_.scratchBytes =
      checkedAdd(slot.index, roundUp(checkedMultiply(count, elementSize), Buffer::kAlignment));
  return slot;
}

void Planner::reserveWorkspace(size_t bytes) {
  plan_.workspaceBytes = std::max(plan_.workspaceBytes, bytes);
}

void Planner::countMultiplyAdds(size_t results, size_t depth) {
  plan_.flops += 2.0 * results * depth;
}

void Planner::add(Stage stage) {
  if (stage.units > 0) plan_.stages.push_back(std::move(stage));
}

Plan Planner::finish() && {
  for (Stage& stage : std::views::reverse(deferred_)) add(std::move(stage));
  if (parallel::hasIdleHelpers() && isTiny(inputs, outputs)) {
    for (const Stage& stage : plan_.stages) stage.cost.record(0);
  }
  return std::move(plan_);
}

}  // namespace lanewise
