#include "ops/dynamic_rounding.h"

#include "kernels/quantize.h"
#include "ops/checks.h"

namespace lanewise::ops {

using kernels::ByteFit;

QuantizedRuns::QuantizedRuns(Planner& plan, DynamicRoundingAttributes rounding) {
  const TensorInfo& x = plan.inputs[0];
  const AxisSplit split = splitAt(x.shape(), resolveAxis(rounding.firstAxis, x.rank()));
  count = split.outer;
  length = split.length * split.inner;
  bytes = plan.scratch(x.size(), 1);
  fits = plan.scratch(count, sizeof(ByteFit));
  const Slot source = plan.inputAs(0, DType::Float32);
  plan.add(count, [=, *this](const Frame& frame, Range runs) {
    kernels::quantizeRuns(frame.at<float>(source), length, frame.at<uint8_t>(bytes),
                          frame.at<ByteFit>(fits), runs);
  });
}

DType DynamicRounding::inferType(Inputs inputs) const { return requireFloat(inputs[0].dtype); }

void DynamicRounding::infer(Inputs inputs, Outputs outputs) const {
  resolveAxis(firstAxis, inputs[0].rank());
  outputs[0].setDims(inputs[0].dims);
}

void DynamicRounding::prepare(Planner& plan) const {
  const QuantizedRuns runs(plan, *this);
  const Slot target = plan.outputAs(DType::Float32);
  plan.add(runs.count, [=](const Frame& frame, Range units) {
    for (size_t run = units.begin; run < units.end; ++run) {
      const size_t first = run * runs.length;
      kernels::dequantize(DType::Uint8, frame.at(runs.bytes) + first,
                          frame.at<ByteFit>(runs.fits)[run].scaling(),
                          frame.at<float>(target) + first, runs.length);
    }
  });
}

}  // namespace lanewise::ops
