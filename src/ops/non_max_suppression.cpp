#include "ops/non_max_suppression.h"

#include <cmath>

#include "base/load_budget.h"
#include "kernels/sort.h"
#include "ops/checks.h"

namespace lanewise::ops {
namespace {

/// A box along one of its two axes.
struct Extent {
  float low;
  float high;

  float length() const { return high - low; }
  float shared(Extent other) const { return std::min(high, other.high) - std::max(low, other.low); }
};

using Box = std::array<Extent, 2>;

Box boxAt(const float* numbers, bool centred) {
  const auto extent = [=](float a, float b) {
    return centred ? Extent{a - b / 2, a + b / 2} : Extent{std::min(a, b), std::max(a, b)};
  };
  return {extent(numbers[0], numbers[2]), extent(numbers[1], numbers[3])};
}

float intersectionOverUnion(const Box& a, const Box& b) {
  const float height = a[0].shared(b[0]);
  const float width = a[1].shared(b[1]);
  if (height <= 0 || width <= 0) return 0;
  const float areas = a[0].length() * a[1].length() + b[0].length() * b[1].length();
  return height * width / (areas - height * width);
}

/// Nothing if the input is absent or has no data yet.
std::optional<double> numberAt(Inputs inputs, size_t index) {
  const TensorInfo* input = inputs.optional(index);
  if (!input) return std::nullopt;
  requireOneElement(*input);
  return input->numbers().transform([](const auto& numbers) { return numbers[0]; });
}

Dim mostPerClass(Inputs inputs, Dim boxes) {
  if (!inputs.optional(2)) return 0;
  requireInteger(inputs[2].dtype);
  const auto most = numberAt(inputs, 2);
  if (!most || !boxes.isNumber()) return {};
  return static_cast<int64_t>(std::clamp<double>(*most, 0, toSize(boxes)));
}

}  // namespace

DType NonMaxSuppression::inferType(Inputs inputs) const {
  requireFloat32Kernel(commonType(inputs, {0, 2}));
  return DType::Int64;
}

void NonMaxSuppression::infer(Inputs inputs, Outputs outputs) const {
  const Dims& boxes = inputs[0].dims;
  const Dims& scores = inputs[1].dims;
  if (boxes.size() != 3 || scores.size() != 3 || boxes[2].conflictsWith(4) ||
      boxes[0].conflictsWith(scores[0]) || boxes[1].conflictsWith(scores[2])) {
    fail(ErrorCode::ShapeMismatch,
         "expected boxes [batch, n, 4] and scores [batch, classes, n], got ", boxes, " and ",
         scores);
  }
  if (const double overlap = numberAt(inputs, 3).value_or(0);
      std::isnan(overlap) || overlap < 0 || overlap > 1) {
    fail(ErrorCode::InvalidArgument, "the overlap threshold must be from 0 to 1");
  }
  outputs[0].setDims({scores[0] * scores[1] * mostPerClass(inputs, scores[2]), 3});
  outputs[1].setDims({1});
}

void NonMaxSuppression::prepare(Planner& plan) const {
  const Shape shape = plan.inputs[1].shape();
  const size_t classes = shape[1];
  const size_t count = shape[2];
  const size_t most = toSize(mostPerClass(plan.inputs, count));
  const size_t lines = most == 0 ? 0 : shape[0] * classes;
  LoadBudget::spendOperations(plan.inputs[1].size(), most);
  auto overlap = static_cast<float>(numberAt(plan.inputs, 3).value_or(0));
  if (suppressesAtThreshold) overlap = std::nextafter(overlap, -1.0F);
  const std::optional<float> least = numberAt(plan.inputs, 4);
  const Slot boxSlot = plan.inputAs(0, DType::Float32);
  const Slot scoreSlot = plan.inputAs(1, DType::Float32);
  const Slot rankSlot = plan.scratch(count, sizeof(kernels::Ranked));
  const Slot keptSlot = plan.scratch(most, sizeof(Box));

  plan.add(1, [=, this](const Frame& frame, Range /*units*/) {
    const std::span ranks(frame.at<kernels::Ranked>(rankSlot), count);
    Box* const kept = frame.at<Box>(keptSlot);
    auto* const rows = frame.at<std::array<int64_t, 3>>(Planner::output(0));
    size_t written = 0;
    for (size_t line = 0; line < lines; ++line) {
      const float* boxes = frame.at<float>(boxSlot) + line / classes * count * 4;
      const float* scores = frame.at<float>(scoreSlot) + line * count;
      const auto qualifies = [&](float score) { return !least || score > *least; };
      // NaNs rank first, and are passed over.
      const size_t candidates = std::count_if(scores, scores + count, [&](float score) {
        return qualifies(score) || std::isnan(score);
      });
      kernels::rank(DType::Float32, scores, 1, true, candidates, ranks);
      size_t keptCount = 0;
      for (size_t place = 0; place < candidates && keptCount < most; ++place) {
        const size_t index = ranks[place].index;
        const Box box = boxAt(boxes + 4 * index, centred);
        const auto hides = [&](const Box& better) {
          return intersectionOverUnion(better, box) > overlap;
        };
        if (std::isnan(scores[index]) || std::any_of(kept, kept + keptCount, hides)) continue;
        kept[keptCount++] = box;
        rows[written++] = {line / classes, line % classes, index};
      }
    }
    std::fill(rows + written, rows + lines * most, std::array<int64_t, 3>{});
    *frame.at<int64_t>(Planner::output(1)) = written;
  });
}

}  // namespace lanewise::ops
