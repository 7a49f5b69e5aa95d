#pragma once

#include "formats/onnx/attributes.h"

namespace lanewise::onnx {

/// Where a sliding window reads, as int64 tensors that the graph computes. The operators that are
/// too rare for a kernel gather or scatter by these.
class WindowTaps {
 public:
  /// `input` and `kernel` list the lengths of the `rank` spatial axes.
  WindowTaps(const ops::WindowAttributes& window, size_t rank, Term input, Term kernel);

  /// The lengths of the output.
  Term output() const { return output_; }
  /// [outputs, taps, rank]. Those in the padding lie outside the input.
  Term coordinates() const { return coordinates_; }
  /// [outputs, taps]: whether each is on the input.
  Term inside() const;
  /// [outputs, taps]: offsets into the input, or its size for those in the padding.
  Term offsets(bool columnMajor = false) const;

 private:
  size_t rank_;
  Term input_;
  Term output_;
  Term coordinates_;
};

}  // namespace lanewise::onnx
