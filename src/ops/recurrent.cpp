#include "ops/recurrent.h"

#include "kernels/gemm.h"
#include "kernels/normalize.h"
#include "ops/checks.h"

namespace lanewise::ops {
namespace {

using enum Function;
using enum Recurrent::Input;

/// output = function(a, b), over rows of floats.
void combine(Function function, const float* a, const float* b, float* output, size_t count) {
  const ChainStep step{function};
  const kernels::RowOperand operand{b};
  kernels::runChain({&step, 1}, DType::Float32, {a}, &operand, output, count);
}

void apply(ChainStep step, const float* input, float* output, size_t count) {
  kernels::runChain({&step, 1}, DType::Float32, {input}, nullptr, output, count);
}

void clip(std::optional<double> bound, float* row, size_t count) {
  if (bound) apply({Clamp, -*bound, *bound}, row, row, count);
}

struct Scratch {
  Slot lengths;
  Slot products;
  Slot gates;
  Slot next;
};

/// Takes some rows of the batch through every step.
class Stepper {
 public:
  Stepper(const Recurrent& op, const Frame& frame, const Scratch& scratch, Range rows)
      : op_(op),
        frame_(frame),
        rows_(rows),
        units_(op.units),
        span_(op.gateCount() * op.units),
        lengths_(frame.inputs.optional(Lengths) ? frame.at<int64_t>(scratch.lengths) : nullptr),
        products_(frame.at<float>(scratch.products)),
        gates_(frame.at<float>(scratch.gates)),
        next_(frame.at<float>(scratch.next)),
        hidden_(frame.at<float>(Planner::output(1))),
        cells_(op.cell == Cell::Lstm ? frame.at<float>(Planner::output(2)) : nullptr) {}

  void run() {
    const Shape drive = frame_.inputs[Drive].shape();
    const size_t steps = drive[0];
    forRows([&](size_t row) {
      if (lengths_ && (lengths_[row] < 0 || std::cmp_greater(lengths_[row], steps))) {
        fail(ErrorCode::OutOfRange, "a sequence of ", steps, " steps has no length ",
             lengths_[row]);
      }
    });
    start(InitialHidden, hidden_, op_.width);
    if (cells_) start(InitialCell, cells_, units_);
    for (size_t step = 0; step < steps; ++step) {
      time_ = op_.reverse ? steps - 1 - step : step;
      drive_ = given(Drive) + time_ * drive[1] * span_;
      multiply(hidden_, op_.width, FirstWeights, products_, span_);
      switch (op_.cell) {
        case Cell::Simple: stepSimple(); break;
        case Cell::Gru: stepGru(); break;
        case Cell::Lstm: stepLstm(); break;
      }
      keep(frame_.at<float>(Planner::output()) + time_ * drive[1] * op_.width);
    }
  }

 private:
  const float* given(Recurrent::Input input) const {
    return frame_.inputs.optional(input) ? frame_.at<float>(Planner::input(input)) : nullptr;
  }
  void forRows(const auto& visit) const {
    for (size_t row = rows_.begin; row < rows_.end; ++row) visit(row);
  }
  bool isLive(size_t row) const { return !lengths_ || std::cmp_less(time_, lengths_[row]); }
  float* gate(size_t row, size_t index) const { return gates_ + row * span_ + index * units_; }
  /// The argument of a gate, which is free for other use once the gate is computed.
  float* argument(size_t row, size_t index) const {
    return products_ + row * span_ + index * units_;
  }

  void start(Recurrent::Input initial, float* state, size_t width) const {
    const size_t first = rows_.begin * width;
    if (const float* values = given(initial)) {
      std::copy_n(values + first, rows_.size() * width, state + first);
    } else {
      std::fill_n(state + first, rows_.size() * width, 0.0F);
    }
  }

  void multiply(const float* left, size_t leftStride, Recurrent::Input weights, float* result,
                size_t resultStride) const {
    const bool isFirst = weights == FirstWeights;
    const kernels::Panels panels = isFirst ? op_.firstPanels() : op_.secondPanels();
    kernels::gemm({.a = left + rows_.begin * leftStride,
                   .aStride = leftStride,
                   .rows = rows_.size(),
                   .b = given(weights),
                   .layout = panels,
                   .c = result + rows_.begin * resultStride,
                   .cStride = resultStride,
                   .finish = {isFirst ? nullptr : given(SecondBias)}},
                  {0, panels.count()});
  }

  void activate(size_t activation, const float* input, float* output) const {
    const kernels::RowOperand operand{input};
    kernels::runChain(op_.activations[activation], DType::Float32, operand, &operand, output,
                      units_);
  }

  /// Computes a gate from its recurrent product.
  float* open(size_t row, size_t index, size_t activation) const {
    float* sum = argument(row, index);
    float* result = gate(row, index);
    combine(Add, sum, drive_ + row * span_ + index * units_, sum, units_);
    if (const float* peepholes = given(Peepholes); peepholes && activation == 0) {
      combine(Multiply, peepholes + index * units_, cells_ + row * units_, result, units_);
      combine(Add, sum, result, sum, units_);
    }
    if (const float* scale = given(NormScale)) {
      kernels::standardize(op_.epsilon, DType::Float32, units_, sum, result, {0, 1});
      combine(Multiply, result, scale + index * units_, sum, units_);
    }
    if (const float* bias = given(NormBias)) combine(Add, sum, bias + index * units_, sum, units_);
    clip(op_.gateClip, sum, units_);
    activate(activation, sum, result);
    return result;
  }

  void stepSimple() const {
    forRows([&](size_t row) { std::copy_n(open(row, 0, 0), units_, next_ + row * units_); });
  }

  void stepGru() const {
    forRows([&](size_t row) {
      float* reset = open(row, 1, 0);
      if (!op_.resetsProduct) combine(Multiply, reset, hidden_ + row * units_, reset, units_);
    });
    multiply(op_.resetsProduct ? hidden_ : gate(0, 1), op_.resetsProduct ? units_ : span_,
             SecondWeights, argument(0, 2), span_);
    forRows([&](size_t row) {
      float* product = argument(row, 2);
      if (op_.resetsProduct) combine(Multiply, product, gate(row, 1), product, units_);
      const float* candidate = open(row, 2, 1);
      float* next = next_ + row * units_;
      combine(Subtract, hidden_ + row * units_, candidate, next, units_);
      combine(Multiply, next, open(row, 0, 0), next, units_);
      combine(Add, next, candidate, next, units_);
    });
  }

  void stepLstm() const {
    const bool projects = given(SecondWeights) != nullptr;
    forRows([&](size_t row) {
      if (!isLive(row)) return;
      float* cell = cells_ + row * units_;
      float* input = open(row, 0, 0);
      float* forget = op_.coupled ? gate(row, 2) : open(row, 2, 0);
      if (op_.coupled) apply({Affine, -1, 1}, input, forget, units_);
      combine(Multiply, input, open(row, 3, 1), input, units_);
      combine(Multiply, cell, forget, cell, units_);
      combine(Add, cell, input, cell, units_);
      clip(op_.cellClip, cell, units_);
      activate(2, cell, input);
      combine(Multiply, input, open(row, 1, 0), projects ? input : next_ + row * units_, units_);
    });
    if (!projects) return;
    multiply(gates_, span_, SecondWeights, next_, op_.width);
    clip(op_.projectionClip, next_ + rows_.begin * op_.width, rows_.size() * op_.width);
  }

  void keep(float* outputs) const {
    const size_t width = op_.width;
    float* next = next_ + rows_.begin * width;
    kernels::runChain(op_.hiddenSteps, DType::Float32, {next}, nullptr, next, rows_.size() * width);
    forRows([&](size_t row) {
      if (isLive(row)) {
        std::copy_n(next_ + row * width, width, hidden_ + row * width);
        std::copy_n(next_ + row * width, width, outputs + row * width);
      } else {
        std::fill_n(outputs + row * width, width, 0.0F);
      }
    });
  }

  const Recurrent& op_;
  const Frame& frame_;
  Range rows_;
  size_t units_;
  /// Of all the gates of a row.
  size_t span_;
  const int64_t* lengths_;
  float* products_;
  float* gates_;
  float* next_;
  float* hidden_;
  float* cells_;
  size_t time_ = 0;
  const float* drive_ = nullptr;
};

}  // namespace

void PackMatrix::infer(Inputs inputs, Outputs outputs) const {
  requireDims(&inputs[0], "weights", {columns, depth});
  outputs[0].setDims({depth, paddedColumns()});
}

void PackMatrix::prepare(Planner& plan) const {
  plan.add(count(), [this](const Frame& frame, Range panels) {
    kernels::packPanels(*this, {frame.at<float>(Planner::input(0)), 1, depth},
                        frame.at<float>(Planner::output()), panels);
  });
}

void Recurrent::infer(Inputs inputs, Outputs outputs) const {
  const Dim span = Dim(gateCount()) * units;
  requireDims(&inputs[Drive], "a projected input", {Dim(), Dim(), span});
  const Dim batch = inputs[Drive].dims[1];
  requireDims(inputs.optional(InitialHidden), "an initial state", {batch, width});
  requireDims(inputs.optional(InitialCell), "an initial cell", {batch, units});
  if (inputs.optional(Lengths)) requireInteger(inputs[Lengths].dtype);
  requireDims(inputs.optional(Lengths), "sequence lengths", {batch});
  requireDims(inputs.optional(Peepholes), "peepholes", {Dim(3) * units});
  requireDims(inputs.optional(SecondBias), "a bias", {width});
  requireDims(inputs.optional(NormScale), "scales", {span});
  requireDims(inputs.optional(NormBias), "a bias", {span});
  outputs[0].setDims({inputs[Drive].dims[0], batch, width});
  outputs[1].setDims({batch, width});
  if (cell == Cell::Lstm) outputs[2].setDims({batch, units});
}

void Recurrent::prepare(Planner& plan) const {
  const Shape drive = plan.inputs[Drive].shape();
  const size_t gateFloats = checkedMultiply(drive[1], drive[2]);
  const Scratch scratch{
      .lengths = plan.inputs.optional(Lengths) ? plan.inputAs(Lengths, DType::Int64) : Slot(),
      .products = plan.scratch(gateFloats, sizeof(float)),
      .gates = plan.scratch(gateFloats, sizeof(float)),
      .next = plan.scratch(plan.outputs[1].size(), sizeof(float))};
  plan.countMultiplyAdds(plan.inputs[Drive].size(), width);
  plan.add(drive[1], [=, this](const Frame& frame, Range rows) {
    Stepper(*this, frame, scratch, rows).run();
  });
}

}  // namespace lanewise::ops
