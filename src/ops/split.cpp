#include "ops/split.h"

#include "kernels/split.h"
#include "ops/checks.h"
#include "ops/quantized_axis.h"

namespace lanewise::ops {
namespace {

std::vector<Dim> evenSizes(Dim length, size_t parts, bool mayBeUneven) {
  std::vector<Dim> sizes(parts, length / parts);
  if (!length.isNumber() || length.number() % parts == 0) return sizes;
  if (!mayBeUneven) {
    fail(ErrorCode::ShapeMismatch, "a length of ", length, " does not split into ", parts,
         " equal parts");
  }
  const int64_t full = length.number() / parts + 1;
  for (size_t part = 0; part < parts; ++part) {
    sizes[part] = std::clamp<int64_t>(length.number() - part * full, 0, full);
  }
  return sizes;
}

std::vector<Dim> listedSizes(Dim length, size_t parts, const TensorInfo& list) {
  const auto listed = list.integers();
  if (!listed) return std::vector<Dim>(parts);
  const auto refuse = [&] {
    fail(ErrorCode::ShapeMismatch, "sizes ", *listed, " do not split a length of ", length,
         " into ", parts, " parts");
  };
  if (listed->size() != parts) refuse();
  std::vector<Dim> sizes(listed->begin(), listed->end());
  Dim* rest = nullptr;
  int64_t total = 0;
  for (Dim& size : sizes) {
    if (size == -1 && !rest) {
      rest = &size;
    } else {
      if (!size.isLength()) refuse();
      total += toSize(size);
    }
  }
  if (length.isNumber() && (rest ? total > length.number() : total != length.number())) refuse();
  if (rest) *rest = length - total;
  return sizes;
}

/// Adds the stage of either direction. `part(tensors, index)` picks a part from a plan or a frame.
void planRuns(Planner& plan, const TensorInfo& whole, int64_t axis, size_t parts, auto part,
              auto copy) {
  const size_t index = resolveAxis(axis, whole.rank());
  const AxisSplit shape = splitAt(whole.shape(), index);
  std::vector<size_t> offsets(parts + 1);
  for (size_t at = 0; at < parts; ++at) {
    offsets[at + 1] =
        offsets[at] + toSize(part(plan, at).dims[index]) * shape.inner * sizeOf(whole.dtype);
  }
  plan.reserveWorkspace(parts * sizeof(std::byte*));
  plan.add(checkedMultiply(shape.outer, parts),
           [=, offsets = std::move(offsets)](const Frame& frame, Range units) {
             const std::span addresses(reinterpret_cast<std::byte**>(frame.workspace), parts);
             for (size_t at = 0; at < parts; ++at) addresses[at] = part(frame, at).data;
             copy(frame, addresses, offsets, units);
           });
}

}  // namespace

void Split::infer(Inputs inputs, Outputs outputs) const {
  Dims dims = inputs[0].dims;
  const size_t index = resolveAxis(axis, dims.size());
  const std::vector<Dim> sizes = inputs.optional(1)
                                     ? listedSizes(dims[index], outputs.size(), inputs[1])
                                     : evenSizes(dims[index], outputs.size(), mayBeUneven);
  Dim first = 0;
  for (size_t part = 0; part < outputs.size(); ++part) {
    dims[index] = sizes[part];
    outputs[part].setDims(dims);
    if (first.isNumber()) sliceQuantizedAxis(outputs[part], index, first.number(), 1, sizes[part]);
    first = first + sizes[part];
  }
}

void Split::prepare(Planner& plan) const {
  planRuns(
      plan, plan.inputs[0], axis, plan.outputs.size(),
      [](const auto& tensors, size_t at) -> const TensorInfo& { return tensors.outputs[at]; },
      [](const Frame& frame, auto parts, const auto& offsets, Range units) {
        kernels::split(frame.inputs[0].data, parts, offsets, units);
      });
}

DType Concat::inferType(Inputs inputs) const { return commonType(inputs); }

void Concat::infer(Inputs inputs, Outputs outputs) const {
  Dims dims = inputs[0].dims;
  const size_t index = resolveAxis(axis, dims.size());
  for (size_t part = 1; part < inputs.size(); ++part) {
    const Dims& next = inputs[part].dims;
    bool fits = next.size() == dims.size();
    for (size_t at = 0; fits && at < dims.size(); ++at) {
      fits = at == index || !dims[at].conflictsWith(next[at]);
      dims[at] = at == index ? dims[at] + next[at] : moreExact(dims[at], next[at]);
    }
    if (!fits) {
      fail(ErrorCode::ShapeMismatch, "cannot join ", inputs[0].dims, " and ", next, " along axis ",
           axis);
    }
  }
  outputs[0].setDims(dims);
  concatQuantizedAxis(outputs[0], index, inputs);
}

void Concat::prepare(Planner& plan) const {
  planRuns(
      plan, plan.outputs[0], axis, plan.inputs.size(),
      [](const auto& tensors, size_t at) -> const TensorInfo& { return tensors.inputs[at]; },
      [](const Frame& frame, auto parts, const auto& offsets, Range units) {
        kernels::concat(parts, frame.outputs[0].data, offsets, units);
      });
}

}  // namespace lanewise::ops
