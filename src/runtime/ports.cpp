#include "runtime/ports.h"

#include "base/error.h"

namespace lanewise {

// Found by `appendTo` for lists.
static void appendTo(std::string& text, const DeclaredDim& dim) {
  text += dim.name.empty() ? join({dim.length}) : dim.name;
}

std::optional<std::vector<DeclaredDim>> publishedShape(const Port& port) {
  const TensorInfo& info = port.value->info;
  if (!info.ranked) return port.declaredShape;
  std::vector<DeclaredDim> dims(info.rank());
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    // A declared length may be stale, so only a declared name is kept.
    if (info.dims[axis].isNumber()) {
      dims[axis].length = info.dims[axis];
    } else if (port.declaredShape && port.declaredShape->size() == dims.size()) {
      dims[axis].name = (*port.declaredShape)[axis].name;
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
  fail(ErrorCode::InvalidInput, "input \"", input.name, "\": expected ", expected.dtype,
       published ? join({" ", *published}) : "", ", got ", dtype, " ", shape);
}

}  // namespace lanewise
