#include "ops/integer_lstm.h"

#include "ops/checks.h"

namespace lanewise::ops {
namespace {

enum Input : uint8_t { Sums, Weights, Hidden, Cell };

void require(const TensorInfo& input, DType dtype, const Dims& dims) {
  if (input.dtype != dtype || !dimsAgree(input.dims, dims)) {
    fail(ErrorCode::ShapeMismatch, "expected ", dtype, " ", dims, ", got ", input);
  }
}

}  // namespace

void IntegerLstm::infer(Inputs inputs, Outputs outputs) const {
  const Dims& sums = inputs[Sums].dims;
  require(inputs[Sums], DType::Int32, {Dim(), Dim(), Dim(4) * units});
  require(inputs[Weights], DType::Int8, {Dim(4) * units, units});
  require(inputs[Hidden], DType::Int16, {sums[1], units});
  require(inputs[Cell], DType::Int16, {sums[1], units});
  outputs[0].setDims({sums[0], sums[1], units});
  for (TensorInfo& state : outputs.subspan(1)) state.setDims({sums[1], units});
}

void IntegerLstm::prepare(Planner& plan) const {
  const Shape sums = plan.inputs[Sums].shape();
  plan.countMultiplyAdds(plan.inputs[Sums].size(), units);
  plan.add(sums[1], [this, steps = sums[0], batch = sums[1]](const Frame& frame, Range rows) {
    for (size_t row = rows.begin; row < rows.end; ++row) {
      const int16_t* hidden = frame.at<int16_t>(Planner::input(Hidden)) + row * units;
      int16_t* cell = frame.at<int16_t>(Planner::output(2)) + row * units;
      std::copy_n(frame.at<int16_t>(Planner::input(Cell)) + row * units, units, cell);
      for (size_t step = 0; step < steps; ++step) {
        const size_t first = (step * batch + row) * units;
        int16_t* next = frame.at<int16_t>(Planner::output()) + first;
        kernels::stepIntegerLstm(*this, frame.at<int32_t>(Planner::input(Sums)) + 4 * first,
                                 frame.at<int8_t>(Planner::input(Weights)), hidden, cell, next);
        hidden = next;
      }
      std::copy_n(hidden, units, frame.at<int16_t>(Planner::output(1)) + row * units);
    }
  });
}

}  // namespace lanewise::ops
