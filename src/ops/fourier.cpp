#include "ops/fourier.h"

#include "kernels/convert.h"
#include "kernels/fourier.h"
#include "ops/checks.h"

namespace lanewise::ops {
namespace {

using Complex = kernels::Fourier::Complex;

/// One signal or spectrum of a tensor.
struct Line {
  DType dtype;
  size_t samples;
  size_t parts;

  explicit Line(const TensorInfo& info)
      : dtype(info.dtype),
        samples(toSize(info.dims[info.rank() - 2])),
        parts(toSize(info.dims.back())) {}

  size_t bytes() const { return samples * parts * sizeOf(dtype); }

  void read(const std::byte* source, Complex* signal, size_t count) const {
    if (parts == 1) return kernels::convert(dtype, source, DType::Complex128, signal, count);
    kernels::convert(dtype, source, DType::Float64, signal, 2 * count);
  }
  void write(const Complex* signal, std::byte* target) const {
    kernels::convert(parts == 1 ? DType::Complex128 : DType::Float64, signal, dtype, target,
                     samples * parts);
  }
};

}  // namespace

DType Dft::inferType(Inputs inputs) const { return requireFloat(inputs[0].dtype); }

Dim Dft::signalLength(Inputs inputs) const {
  if (const TensorInfo* given = inputs.optional(1)) {
    requireOneElement(*given);
    const auto length = given->integers();
    return length ? Dim(length->front()) : Dim();
  }
  const Dim samples = inputs[0].dims[inputs[0].rank() - 2];
  return inverse && oneSided ? (samples - 1) * 2 : samples;
}

void Dft::infer(Inputs inputs, Outputs outputs) const {
  Dims dims = inputs[0].dims;
  if (dims.size() < 2 || (dims.back().conflictsWith(1) && dims.back().conflictsWith(2))) {
    fail(ErrorCode::ShapeMismatch, "expected [..., samples, 1 or 2], got ", dims);
  }
  Dim length = signalLength(inputs);
  if (length.isNumber() && length.number() < 1) {
    fail(ErrorCode::InvalidArgument, "expected a length of at least 1, got ", length);
  }
  if (oneSided && !inverse) length = length / 2 + 1;
  dims[dims.size() - 2] = length;
  dims.back() = oneSided && inverse ? 1 : 2;
  outputs[0].setDims(dims);
}

void Dft::prepare(Planner& plan) const {
  const size_t length = toSize(signalLength(plan.inputs));
  checkedMultiply(length, sizeof(Complex));  // Leaves room to pad the length.
  const kernels::Fourier fourier(length);
  const Line from(plan.inputs[0]);
  const Line to(plan.outputs[0]);
  const bool mirrors = inverse && oneSided;
  const size_t given = std::min(from.samples, mirrors ? length / 2 + 1 : length);

  const Slot table = plan.scratch(fourier.tableSize(), sizeof(Complex));
  plan.add(
      1, [=](const Frame& frame, Range /*units*/) { fourier.fillTable(frame.at<Complex>(table)); });
  plan.reserveWorkspace(checkedMultiply(fourier.signalSize(), sizeof(Complex)));
  plan.add(plan.outputs[0].bytes() / to.bytes(), [=, this](const Frame& frame, Range lines) {
    auto* signal = reinterpret_cast<Complex*>(frame.workspace);
    for (size_t line = lines.begin; line < lines.end; ++line) {
      from.read(frame.inputs[0].data + line * from.bytes(), signal, given);
      std::fill(signal + given, signal + length, 0);
      for (size_t at = length / 2 + 1; mirrors && at < length; ++at) {
        signal[at] = std::conj(signal[length - at]);
      }
      fourier.transform(frame.at<Complex>(table), signal);
      if (inverse) {
        // The inverse is the forward transform, read backwards and scaled.
        std::reverse(signal + 1, signal + length);
        for (Complex& sample : std::span(signal, length)) sample /= static_cast<double>(length);
      }
      to.write(signal, frame.outputs[0].data + line * to.bytes());
    }
  });
}

}  // namespace lanewise::ops
