#include "graph/trace.h"

#include <numeric>

#include "graph/evaluate.h"
#include "kernels/convert.h"

namespace lanewise {
namespace {

bool isTraceable(const TensorInfo& info) {
  if ((info.dtype != DType::Int64 && info.dtype != DType::Int32) || !info.isConcrete())
    return false;
  const Dim count = product(info.dims);
  return count.isNumber() && std::cmp_less_equal(count.number(), kMaxPropagatedElements);
}

/// Runs the operator's own kernel on the positions of the elements, to learn where each one goes.
void traceMove(const Operator& op, Inputs inputs, Outputs outputs) {
  const size_t moved = std::min(op.traits().movedInputs, inputs.size());
  std::vector<Dim> elements;
  std::vector<TensorInfo> positions;
  positions.reserve(moved);
  std::vector<const TensorInfo*> arguments(inputs.begin(), inputs.end());
  for (size_t index = 0; index < moved; ++index) {
    if (!inputs.optional(index)) continue;
    if (!isTraceable(inputs[index])) return;
    const Tensor numbered(DType::Int64, inputs[index].shape());
    const auto numbers = numbered.elements<int64_t>();
    std::iota(numbers.begin(), numbers.end(), elements.size() + 1);
    elements.append_range(tracedElements(inputs[index]));
    arguments[index] = &positions.emplace_back(numbered);
  }

  std::vector<TensorInfo> results(outputs.size());
  propagate(op, arguments, results);
  for (size_t index = 0; index < outputs.size(); ++index) {
    // Position zero is no input's: it is the default fill of a Pad.
    for (const int64_t position : results[index].integers().value_or(std::vector<int64_t>())) {
      outputs[index].symbolicElements.push_back(
          position == 0 ? 0 : elements[static_cast<size_t>(position) - 1]);
    }
  }
}

void settle(TensorInfo& info) {
  const std::vector<Dim>& elements = info.symbolicElements;
  if (elements.empty() || !std::ranges::all_of(elements, &Dim::isNumber)) return;
  std::vector<int64_t> numbers;
  numbers.reserve(elements.size());
  for (const Dim element : elements) numbers.push_back(element.number());
  info.setStorage(Storage::allocate(info.dtype, numbers.size()));
  kernels::convert(DType::Int64, numbers.data(), info.dtype, info.data, numbers.size());
}

}  // namespace

std::vector<Dim> tracedElements(const TensorInfo& info) {
  if (!isTraceable(info)) return {};
  if (const auto known = info.integers()) return {known->begin(), known->end()};
  return info.symbolicElements.empty() ? std::vector<Dim>(info.size()) : info.symbolicElements;
}

void traceElements(const Operator& op, Inputs inputs, Outputs outputs) {
  if (outputs[0].data || !std::ranges::all_of(outputs, isTraceable)) return;
  if (op.traits().movedInputs > 0) traceMove(op, inputs, outputs);
  for (TensorInfo& output : outputs) settle(output);
}

}  // namespace lanewise
