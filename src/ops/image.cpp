#include "ops/image.h"

#include "base/error.h"

namespace lanewise::ops {
namespace {

/// Pixel centres line up, as in ONNX's `half_pixel`.
std::vector<kernels::Between> samplesOf(size_t input, size_t output) {
  std::vector<kernels::Between> samples(output);
  for (size_t index = 0; index < output; ++index) {
    const double place = std::max((index + 0.5) * input / output - 0.5, 0.0);
    const auto first = static_cast<size_t>(place);
    samples[index] = {first, std::min(first + 1, input - 1), static_cast<float>(place - first)};
  }
  return samples;
}

}  // namespace

DType FromPixels::inferType(Inputs inputs) const {
  if (inputs[0].dtype != DType::Uint8) {
    fail(ErrorCode::TypeMismatch, "expected uint8 pixels, got ", inputs[0]);
  }
  return DType::Float32;
}

void FromPixels::infer(Inputs inputs, Outputs outputs) const {
  const Dims& pixels = inputs[0].dims;
  if (pixels.size() != 3 || pixels[2].conflictsWith(4) || product(pixels) == 0) {
    fail(ErrorCode::ShapeMismatch, "expected some pixels as [height, width, 4], got ", pixels);
  }
  if (rows.begin > rows.end || rows.end > height || columns.begin > columns.end ||
      columns.end > width) {
    fail(ErrorCode::InvalidArgument, "the picture does not fit in ", height, " by ", width);
  }
  outputs[0].setDims(channelsFirst ? Dims{1, 3, height, width} : Dims{1, height, width, 3});
}

void FromPixels::prepare(Planner& plan) const {
  const Shape pixels = plan.inputs[0].shape();
  plan.add(height,
           [this, pixelsPerRow = pixels[1], down = samplesOf(pixels[0], rows.size()),
            across = samplesOf(pixels[1], columns.size())](const Frame& frame, Range units) {
             kernels::samplePixels(*this, down, across, frame.at<uint32_t>(Planner::input(0)),
                                   pixelsPerRow, frame.at<float>(Planner::output()), units);
           });
}

}  // namespace lanewise::ops
