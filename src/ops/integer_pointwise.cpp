#include "ops/integer_pointwise.h"

#include "kernels/strided.h"

namespace lanewise::ops {

void IntegerBinary::infer(Inputs inputs, Outputs outputs) const {
  outputs[0].setDims(broadcast(inputs[0].dims, inputs[1].dims));
}

void IntegerBinary::prepare(Planner& plan) const {
  Shape rows = plan.outputs[0].shape();
  std::array strides{broadcastStrides(plan.inputs[0].shape(), rows.size()),
                     broadcastStrides(plan.inputs[1].shape(), rows.size())};
  kernels::collapseAxes(rows, strides, 2);
  const size_t width = rows.pop_back();
  const std::array repeats{strides[0].pop_back() == 0, strides[1].pop_back() == 0};

  plan.add(plan.outputs[0].size(), [=, this](const Frame& frame, Range elements) {
    for (size_t at = elements.begin; at < elements.end;) {
      const size_t row = at / width;
      const size_t column = at % width;
      const size_t count = std::min(width - column, elements.end - at);
      // A scale for each channel makes short rows, so one call takes all that are evenly spaced.
      const size_t height =
          count < width ? 1
                        : std::min((elements.end - at) / width, rows.back() - row % rows.back());
      const auto operand = [&](size_t index) {
        const uint8_t* data = frame.at<uint8_t>(Planner::input(index)) +
                              kernels::offsetOf(row, rows, strides[index]) +
                              (repeats[index] ? 0 : column);
        return kernels::ScaledBytes{
            {data, frame.inputs[index].dtype == DType::Int8, zeroPoints[index]},
            scales[index],
            repeats[index],
            static_cast<size_t>(strides[index].back())};
      };
      kernels::SumTarget target = rounded;
      target.data = frame.outputs[0].data + at;
      target.stride = count;
      kernels::combineBytes(multiplies, operand(0), operand(1), target, height);
      at += height * count;
    }
  });
}

void LookUp::prepare(Planner& plan) const {
  plan.add(plan.outputs[0].size(), [](const Frame& frame, Range elements) {
    kernels::lookUpBytes(frame.at<uint8_t>(Planner::input(1)),
                         frame.at<uint8_t>(Planner::input(0)) + elements.begin,
                         frame.at<uint8_t>(Planner::output()) + elements.begin, elements.size());
  });
}

}  // namespace lanewise::ops
