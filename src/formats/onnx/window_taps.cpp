#include "formats/onnx/window_taps.h"

namespace lanewise::onnx {
namespace {

/// The step of each axis in a dense array of these lengths.
Term stepsOf(Term lengths, size_t rank, bool columnMajor) {
  Values steps;
  for (size_t axis = 0; axis < rank; ++axis) {
    steps.push_back(
        (columnMajor ? lengths.slice(0, 0, axis) : lengths.slice(0, axis + 1)).product());
  }
  return lengths.with(lengths.builder().concat(steps, 0));
}

/// Every coordinate of an array, in row-major order: [size, rank].
Term gridOf(Term lengths, size_t rank) {
  return lengths.product().iota().unsqueeze({1}) / stepsOf(lengths, rank, false) % lengths;
}

}  // namespace

WindowTaps::WindowTaps(const ops::WindowAttributes& window, size_t rank, Term input, Term kernel)
    : rank_(rank), input_(input), output_(input), coordinates_(input) {
  const auto listOf = [&](int64_t ops::SlidingAxis::* field) {
    Integers list;
    while (list.size() < rank) {
      list.push_back(ops::SlidingAxis(window, list.size(), Dims(rank, Dim())).*field);
    }
    return input.with(input.builder().integers(list));
  };
  const Term stride = listOf(&ops::SlidingAxis::stride);
  const Term dilation = listOf(&ops::SlidingAxis::dilation);
  const Term span = (kernel - 1) * dilation + 1;
  const auto stepsToCover = [&](Term length) { return (length + stride - 1) / stride; };

  Term before = listOf(&ops::SlidingAxis::padBefore);
  if (window.autoPad == ops::AutoPad::Explicit) {
    const Term slack = input + before + listOf(&ops::SlidingAxis::padAfter) - span;
    output_ = window.ceilMode ? (stepsToCover(slack) + 1).min(stepsToCover(input + before))
                              : slack.combine(Function::FloorDivide, stride) + 1;
  } else {
    output_ = stepsToCover(input);
    const Term padding = ((output_ - 1) * stride + span - input).max(0);
    before = (window.autoPad == ops::AutoPad::SameUpper ? padding : padding + 1) / 2;
  }
  coordinates_ =
      (gridOf(output_, rank) * stride - before).unsqueeze({1}) + gridOf(kernel, rank) * dilation;
}

Term WindowTaps::inside() const {
  return ((coordinates_ >= 0) & (coordinates_ < input_)).reduce(ops::Reduction::Min, {2}, false);
}

Term WindowTaps::offsets(bool columnMajor) const {
  return inside().select((coordinates_ * stepsOf(input_, rank_, columnMajor)).sum({2}, false),
                         input_.product());
}

}  // namespace lanewise::onnx
