#pragma once

#include "graph/operator.h"

namespace lanewise::ops {

struct DftAttributes {
  /// Divides by the length too.
  bool inverse = false;
  /// The signal is real, so the spectrum holds only its first length / 2 + 1 bins.
  bool oneSided = false;
};

/// The discrete Fourier transform of [..., samples, parts], where the parts are the real one and
/// perhaps the imaginary. An optional second input is a length to cut or pad the signal to. The
/// result has both parts, unless it is the inverse of a one-sided spectrum.
struct Dft final : WithAttributes<DftAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "DFT", .parameters = {1, 2}}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;

 private:
  Dim signalLength(Inputs inputs) const;
};

}  // namespace lanewise::ops
