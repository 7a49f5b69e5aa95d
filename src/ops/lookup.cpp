#include "ops/lookup.h"

#include <numeric>

#include "ops/checks.h"

namespace lanewise::ops {
namespace {

using IsBefore = bool (*)(const std::byte* a, const std::byte* b, size_t length);

template <class T>
bool isRowBefore(const std::byte* a, const std::byte* b, size_t length) {
  const auto row = [=](const std::byte* data) {
    return std::span(reinterpret_cast<const T*>(data), length);
  };
  return std::ranges::lexicographical_compare(row(a), row(b), [](T x, T y) {
    if constexpr (std::is_same_v<T, StringHandle>) {
      return x.view() < y.view();
    } else {
      // NaN comes last, and equals itself.
      return x < y || (x == x && y != y);  // NOLINT(misc-redundant-expression)
    }
  });
}

}  // namespace

Lookup::Lookup(Tensor keys) : keys_(std::move(keys)), itemSize_(sizeOf(keys_.dtype())) {
  const Shape& shape = keys_.shape();
  if (shape.size() == 2 && keys_.dtype() != DType::String) {
    itemSize_ *= shape[1];
  } else if (shape.size() != 1) {
    fail(ErrorCode::ShapeMismatch, "expected a list of keys, got ", shape);
  }
  for (size_t index = 0; index < shape[0]; ++index) {
    indices_[itemOf(keys_.bytes().data(), index)] = index;
  }
}

std::string_view Lookup::itemOf(const std::byte* items, size_t index) const {
  if (keys_.dtype() == DType::String) {
    return reinterpret_cast<const StringHandle*>(items)[index].view();
  }
  return {reinterpret_cast<const char*>(items) + index * itemSize_, itemSize_};
}

size_t Lookup::find(const std::byte* items, size_t index) const {
  const auto found = indices_.find(itemOf(items, index));
  return found == indices_.end() ? keys_.shape()[0] : found->second;
}

DType Lookup::inferType(Inputs inputs) const {
  if (inputs[0].dtype != keys_.dtype()) {
    fail(ErrorCode::TypeMismatch, "expected ", keys_.dtype(), ", got ", inputs[0].dtype);
  }
  return DType::Int64;
}

void Lookup::infer(Inputs inputs, Outputs outputs) const {
  Dims dims = inputs[0].dims;
  const Shape& keys = keys_.shape();
  if (keys.size() == 2 && (dims.empty() || dims.pop_back().conflictsWith(keys[1]))) {
    fail(ErrorCode::ShapeMismatch, "expected rows of ", keys[1], ", got ", inputs[0].dims);
  }
  outputs[0].setDims(dims);
}

void Lookup::prepare(Planner& plan) const {
  plan.add(plan.outputs[0].size(), [this](const Frame& frame, Range items) {
    for (size_t index = items.begin; index < items.end; ++index) {
      frame.at<int64_t>(Planner::output())[index] = find(frame.inputs[0].data, index);
    }
  });
}

DType DenseRank::inferType(Inputs inputs) const {
  if (inputs[0].dtype != DType::String) requireReal(inputs[0].dtype);
  return DType::Int64;
}

void DenseRank::infer(Inputs inputs, Outputs outputs) const {
  if (inputs[0].rank() != 2) fail(ErrorCode::ShapeMismatch, "expected a matrix, got ", inputs[0]);
  outputs[0].setDims({inputs[0].dims[0]});
}

void DenseRank::prepare(Planner& plan) const {
  const DType hub = hubOf(plan.inputs[0].dtype);
  const Shape shape = plan.inputs[0].shape();
  const IsBefore compare = hub == DType::String
                               ? isRowBefore<StringHandle>
                               : visitRealHub(hub, []<class T> { return &isRowBefore<T>; });
  const Slot input = plan.inputAs(0, hub);
  const Slot sorted = plan.scratch(shape[0], sizeof(size_t));
  plan.add(1, [=](const Frame& frame, Range /*units*/) {
    const std::byte* rows = frame.at(input);
    const size_t rowSize = shape[1] * sizeOf(hub);
    const auto isBefore = [&](size_t a, size_t b) {
      return compare(rows + a * rowSize, rows + b * rowSize, shape[1]);
    };
    const std::span order(frame.at<size_t>(sorted), shape[0]);
    std::iota(order.begin(), order.end(), 0);
    // A heap sort is a fraction of the code of std::sort.
    std::ranges::make_heap(order, isBefore);
    std::ranges::sort_heap(order, isBefore);
    int64_t rank = 0;
    for (size_t at = 0; at < order.size(); ++at) {
      if (at > 0 && isBefore(order[at - 1], order[at])) ++rank;
      frame.at<int64_t>(Planner::output())[order[at]] = rank;
    }
  });
}

}  // namespace lanewise::ops
