#pragma once

#include <memory>
#include <optional>

#include "kernels/finish.h"
#include "ops/pointwise.h"

namespace lanewise::ops {

/// An operator that can take on the elementwise work that follows it, and do it on each block of
/// its result while that is still in cache. A bias is simply a first step that adds.
class FusingOperator : public Operator {
 public:
  /// The operands of the binary steps follow the operator's own inputs.
  Chain epilogue;

  virtual size_t ownInputs() const = 0;
  /// For a pass to change before it makes a node of it.
  virtual std::shared_ptr<FusingOperator> copy() const = 0;

  void infer(Inputs inputs, Outputs outputs) const final;

  /// `infer` for the operator's own result, before the epilogue.
  virtual Dims inferResult(Inputs inputs) const = 0;
};

/// A float32 epilogue, bound to shapes. It sees the result as rows along its last axis.
class EpiloguePlan {
 public:
  enum class Use : uint8_t {
    /// The kernel takes `finish`, and then the operator calls `apply` on each block.
    FinishAndApply,
    /// The same for a kernel that also takes an addend.
    AddFinishAndApply,
    Apply,
    /// The operator only writes to `target`, and the epilogue is a stage of its own.
    Afterwards,
  };

  EpiloguePlan(Planner& plan, const FusingOperator& op, Use use);

  /// The shape of the operator's own result, and where it must go.
  const Shape& shape() const { return shape_; }
  Slot target() const { return target_; }

  kernels::Finish finish(const Frame& frame, size_t firstColumn = 0, size_t firstRow = 0) const;
  void apply(const Frame& frame, Range rows, Range columns) const;
  void apply(const Frame& frame, Range rows) const { apply(frame, rows, {0, shape_.back()}); }

 private:
  struct Operand {
    Slot slot;
    /// The result's leading axes, collapsed for this operand, and its strides along them.
    Shape rowShape;
    Strides rowStrides;
    bool repeats;
    /// It is the same short row for every row of the result.
    bool isTiled = false;
  };

  void takeFinish(bool takesAddend);

  Shape shape_;
  Slot target_;
  std::optional<Slot> bias_;
  std::optional<Slot> addend_;
  kernels::Finish bounds_;
  std::span<const ChainStep> steps_;
  std::vector<Operand> operands_;
  /// Every operand is a scalar, is tiled or has the result's shape, so whole rows can run as one.
  bool rowsAdjoin_ = true;
};

}  // namespace lanewise::ops
