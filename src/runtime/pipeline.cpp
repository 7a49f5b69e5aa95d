#include "runtime/pipeline.h"

#include <array>
#include <cstring>

#include "ops/broadcast.h"

namespace lanewise {
namespace {

struct Link : PipedStep {
  size_t lineBytes;
  /// Where in the workspace its band lies.
  size_t offset = 0;

  const kernels::WindowAxis& axis() const { return plan->lines->axis; }
};

/// One thread's way down one image.
class Descent {
 public:
  Descent(std::span<const Link> links, std::byte* workspace, size_t image)
      : links_(links), workspace_(workspace), image_(image) {}

  /// `output` is where the first line of the batch is, or would be.
  void compute(size_t index, Range lines, std::byte* output) {
    const Link& link = links_[index];
    TensorInfo band;
    TensorInfo result;
    result.data = output;
    // A step has its own two inputs, and those of its epilogue.
    std::array<const TensorInfo*, 2 + ops::Broadcast::kMaxOperands> inputs{};
    std::ranges::copy(link.inputs, inputs.begin());
    if (index > 0) {
      band.data = hold(index - 1, link.axis().inputsOf(lines));
      inputs[0] = &band;
    }
    const size_t first = image_ * link.axis().output;
    const size_t units = link.plan->lines->unitsEach;
    link.plan->stages[0].run({Inputs(inputs), {&result, 1}, nullptr, workspace_},
                             {(first + lines.begin) * units, (first + lines.end) * units});
  }

 private:
  /// Makes a step's band hold these lines, and returns where the first of the batch would be.
  std::byte* hold(size_t index, Range lines) {
    const Link& link = links_[index];
    std::byte* band = workspace_ + link.offset;
    const Range held = std::exchange(held_[index], lines);
    const size_t kept = std::max(held.end, lines.begin) - lines.begin;
    if (kept > 0) {
      std::memmove(band, band + (lines.begin - held.begin) * link.lineBytes, kept * link.lineBytes);
    }
    const size_t before = (image_ * link.axis().output + lines.begin) * link.lineBytes;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may wrap around
    auto* origin = reinterpret_cast<std::byte*>(reinterpret_cast<uintptr_t>(band) - before);
    if (kept < lines.size()) compute(index, {lines.begin + kept, lines.end}, origin);
    return origin;
  }

  std::span<const Link> links_;
  std::byte* workspace_;
  size_t image_;
  std::array<Range, kMostPipedSteps> held_{};
};

/// Places the bands that `lines` of the result need from `offset` on, and returns their end.
size_t placeBands(std::span<Link> links, size_t lines, size_t offset) {
  for (size_t index = links.size() - 1; index > 0; --index) {
    const kernels::WindowAxis& axis = links[index].axis();
    lines = std::min((lines - 1) * axis.stride + (axis.kernel - 1) * axis.dilation + 1, axis.input);
    lines = std::max(lines, size_t{1});
    Link& source = links[index - 1];
    source.offset = offset;
    offset = checkedAdd(offset, roundUp(lines * source.lineBytes, Buffer::kAlignment));
  }
  return offset;
}

}  // namespace

Plan pipelineOf(std::vector<PipedStep> steps) {
  // Half of a typical second-level cache.
  constexpr size_t kCachedBytes = 256 * 1024;
  // A thread that starts a band computes again the lines that the one above shares with it.
  constexpr size_t kLeastUnitLines = 8;

  Plan pipeline;
  std::vector<Link> links;
  const size_t images = steps[0].plan->stages[0].units / steps[0].plan->lines->unitsEach /
                        steps[0].plan->lines->axis.output;
  for (PipedStep& step : steps) {
    const Plan& plan = *step.plan;
    pipeline.flops += plan.flops;
    pipeline.workspaceBytes = std::max(pipeline.workspaceBytes, plan.workspaceBytes);
    const size_t lineBytes = step.outputBytes / images / plan.lines->axis.output;
    links.push_back({std::move(step), lineBytes});
  }

  const size_t height = links.back().axis().output;
  size_t band = 1;
  while (band < height && placeBands(links, band + 1, 0) <= kCachedBytes) ++band;
  pipeline.workspaceBytes =
      placeBands(links, band, roundUp(pipeline.workspaceBytes, Buffer::kAlignment));

  const size_t unitLines = std::max(band, kLeastUnitLines);
  const size_t unitsDown = divideUp(height, unitLines);
  pipeline.stages.push_back({images * unitsDown, [=](const Frame& frame, Range units) {
                               forEachRow(units, unitsDown, [&](size_t image, Range down) {
                                 Descent descent(links, frame.workspace, image);
                                 const Range lines = down.scaled(unitLines, height);
                                 for (size_t line = lines.begin; line < lines.end; line += band) {
                                   descent.compute(links.size() - 1,
                                                   {line, std::min(line + band, lines.end)},
                                                   frame.outputs[0].data);
                                 }
                               });
                             }});
  return pipeline;
}

}  // namespace lanewise
