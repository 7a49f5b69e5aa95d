#include "runtime/ports.h"

#include "base/error.h"

namespace lanewise {

// Found by `appendTo` for lists.
static void appendTo(std::string& text, const DeclaredDim& dim) {
  text += dim.name.empty() ? join({dim.length}) : dim.name;
}

namespace {

std::string declaredName(const Port& port, size_t axis) {
  const auto& declared = port.declaredShape;
  return declared && declared->size() == port.value->info.rank() ? (*declared)[axis].name : "";
}

std::string nameAmong(std::span<const Port> inputs, Dim dim) {
  // Asking them all for every port would take quadratic time.
  constexpr size_t kMostInputsAsked = 64;
  for (const Port& input : inputs | std::views::take(kMostInputsAsked)) {
    const Dims& dims = input.value->info.dims;
    const Dim* found = std::ranges::find(dims, dim);
    if (found != dims.end()) return declaredName(input, found - dims.begin());
  }
  return "";
}

}  // namespace

std::optional<std::vector<DeclaredDim>> publishedShape(const Port& port,
                                                       std::span<const Port> inputs) {
  const TensorInfo& info = port.value->info;
  if (!info.ranked) return port.declaredShape;
  std::vector<DeclaredDim> dims(info.rank());
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    // A declared length may be stale, so only a declared name is kept.
    if (info.dims[axis].isNumber()) {
      dims[axis].length = info.dims[axis];
    } else {
      dims[axis].name = declaredName(port, axis);
      if (dims[axis].name.empty()) dims[axis].name = nameAmong(inputs, info.dims[axis]);
    }
  }
  return dims;
}

void checkFeed(const Port& input, DType dtype, const Shape& shape) {
  const TensorInfo& expected = input.value->info;
  const auto allows = [](Dim dim, size_t length) { return !dim.conflictsWith(length); };
  if (dtype == expected.dtype &&
      (!expected.ranked || std::ranges::equal(expected.dims, shape, allows)))
    return;
  const auto published = publishedShape(input);
  const bool needsQuantizing =
      isFloat(dtype) && input.annotations && input.annotations->quantization;
  fail(ErrorCode::InvalidInput, "input \"", input.name, "\": expected ", expected.dtype,
       published ? join({" ", *published}) : "", ", got ", dtype, " ", shape,
       needsQuantizing ? "; the input is quantised, so pass the tensor through quantize() with the "
                         "quantization that model.inputs shows"
                       : "");
}

TensorInfo toArgument(const Port& input, const Payload& feed) {
  TensorInfo argument;
  if (!feed) return argument;
  for (const Tensor& tensor : *feed) checkFeed(input, tensor.dtype(), tensor.shape());
  if (!input.value->info.isSequence) return TensorInfo(feed->front());
  argument.items = std::make_shared<std::vector<Tensor>>();
  for (const Tensor& item : *feed) {
    argument.items->emplace_back(item.dtype(), item.shape(), nullptr, item.storage());
  }
  return argument;
}

Payload toResult(const Port& output, const TensorInfo& value) {
  if (value.items) return *value.items;
  if (value.data) {
    return std::vector{Tensor(value.dtype, value.shape(), output.annotations, value.storage)};
  }
  if (output.isOptional) return std::nullopt;
  fail(ErrorCode::InvalidModel, "output \"", output.name, "\" is absent, but is not an optional");
}

}  // namespace lanewise
