#pragma once

#include <optional>

#include "kernels/panels.h"
#include "ops/epilogue.h"

namespace lanewise::ops {

/// How an operator's kernel wants its weights: a stack of matrices, each packed in panels.
struct WeightLayout {
  size_t matrices = 1;
  kernels::Panels panels;
  /// The source holds each matrix column by column.
  bool transposed = false;
  /// Known to hold no NaN or infinity, which the shortcuts that save multiplications rely on.
  bool isFinite = false;

  size_t floats() const { return checkedMultiply(matrices, panels.floats()); }
  size_t units() const { return matrices * panels.count(); }
  void pack(const float* source, float* packed, Range units) const;

  bool operator==(const WeightLayout&) const = default;
};

/// False if any value is NaN or infinite, and also if their sum overflows.
bool areFinite(const float* values, size_t count);

/// An operator whose second input is weights. Constant ones are packed once, by a pass, and any
/// others at the start of each run.
class WeightedOperator : public FusingOperator {
 public:
  struct Packed {
    Dims sourceDims;
    WeightLayout layout;
  };
  /// Set where the second input holds float32 weights that are already packed.
  std::optional<Packed> packed;

  /// The weights have a concrete shape, but the first input may not.
  virtual WeightLayout chooseLayout(Inputs inputs) const = 0;

 protected:
  /// The dtype of all the inputs, except packed weights.
  DType commonUnpackedType(Inputs inputs) const;
  const Dims& weightDims(Inputs inputs) const {
    return packed ? packed->sourceDims : inputs[1].dims;
  }
  WeightLayout layout(Inputs inputs) const {
    return packed ? packed->layout : chooseLayout(inputs);
  }
  /// Adds a stage to pack them, if need be.
  Slot packedWeights(Planner& plan) const;
};

}  // namespace lanewise::ops
