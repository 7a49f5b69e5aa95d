#include "ops/window.h"

#include "base/error.h"

namespace lanewise::ops {
namespace {

int64_t entry(std::string_view name, const std::vector<int64_t>& list, size_t index, size_t count,
              int64_t least) {
  if (list.empty()) return least;
  if (list.size() != count || list[index] < least || std::cmp_greater(list[index], kMaxSize)) {
    fail(ErrorCode::InvalidArgument, "expected ", count, " ", name, " from ", least, " to ",
         kMaxSize, ", got ", list);
  }
  return list[index];
}

}  // namespace

SlidingAxis::SlidingAxis(const WindowAttributes& window, size_t axis, const Dims& kernelDims)
    : kernel(kernelDims[axis]),
      stride(entry("strides", window.strides, axis, kernelDims.size(), 1)),
      dilation(entry("dilations", window.dilations, axis, kernelDims.size(), 1)),
      span((kernel - 1) * dilation + 1),
      padBefore(entry("pads", window.pads, axis, 2 * kernelDims.size(), 0)),
      padAfter(entry("pads", window.pads, kernelDims.size() + axis, 2 * kernelDims.size(), 0)),
      autoPad(window.autoPad),
      ceilMode(window.ceilMode) {
  if (kernel.isNumber() && (kernel.number() < 1 || std::cmp_greater(kernel.number(), kMaxSize))) {
    fail(ErrorCode::InvalidArgument, "expected a window of at least 1, got ", kernelDims);
  }
}

Dim SlidingAxis::outputLength(Dim input) const {
  if (autoPad != AutoPad::Explicit) return (input + (stride - 1)) / stride;
  if (!span.isNumber()) return {};
  const int64_t slack = padBefore + padAfter - span.number();
  if (!input.isNumber()) return stride == 1 ? input + (slack + 1) : Dim();

  const int64_t reach = input.number() + slack + (ceilMode ? stride - 1 : 0);
  if (reach < 0) {
    fail(ErrorCode::ShapeMismatch, "a window that spans ", span, " does not fit a length of ",
         input, " padded by ", padBefore + padAfter);
  }
  const int64_t last = reach / stride;
  const bool startsInPadding = ceilMode && last * stride >= input.number() + padBefore;
  return startsInPadding ? last : last + 1;
}

kernels::WindowAxis SlidingAxis::bind(size_t input, size_t output) const {
  const int64_t covered = (int64_t{output} - 1) * stride + span.number();
  int64_t before = padBefore;
  int64_t after = padAfter;
  if (autoPad != AutoPad::Explicit) {
    const int64_t total = std::max<int64_t>(covered - input, 0);
    before = autoPad == AutoPad::SameUpper ? total / 2 : total - total / 2;
    after = total - before;
  }
  checkedDimension(std::max(covered, before + int64_t{input} + after));
  return {.input = input,
          .output = output,
          .kernel = toSize(kernel),
          .stride = toSize(stride),
          .dilation = toSize(dilation),
          .padBefore = static_cast<ptrdiff_t>(before),
          .padAfter = static_cast<ptrdiff_t>(after)};
}

Dims spatialDims(const Dims& image) {
  if (image.size() < 3 || image.size() > 5) {
    fail(image.size() < 3 ? ErrorCode::ShapeMismatch : ErrorCode::Unsupported,
         "expected a batch axis, a channel axis and one to three spatial axes, got rank ",
         image.size());
  }
  return image.slice(1, image.size() - 1);
}

Dims slideOver(const WindowAttributes& window, const Dims& image, const Dims& kernel) {
  if (const Dims spatial = spatialDims(image); spatial.size() != kernel.size()) {
    fail(ErrorCode::ShapeMismatch, "a window of ", kernel, " does not fit spatial axes ", spatial);
  }
  Dims result = image;
  for (size_t axis = 0; axis < kernel.size(); ++axis) {
    result[1 + axis] = SlidingAxis(window, axis, kernel).outputLength(image[1 + axis]);
  }
  return result;
}

kernels::Window bindWindow(const WindowAttributes& window, const Shape& input, const Shape& output,
                           const Dims& kernel) {
  std::array<kernels::WindowAxis, 3> axes;
  for (size_t axis = 0; axis < kernel.size(); ++axis) {
    axes[axes.size() - kernel.size() + axis] =
        SlidingAxis(window, axis, kernel).bind(input[1 + axis], output[1 + axis]);
  }
  return {input[0], axes[0], axes[1], axes[2]};
}

}  // namespace lanewise::ops
