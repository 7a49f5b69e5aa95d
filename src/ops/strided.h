#pragma once

#include <optional>
#include <vector>

#include "graph/operator.h"

// The operators that are one strided copy of their first input.
namespace lanewise::ops {

struct TransposeAttributes {
  /// Without it, the axes are reversed.
  std::optional<std::vector<int64_t>> permutation;
};

struct Transpose final : WithAttributes<TransposeAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "Transpose", .movedInputs = 1}; }
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;

  /// The input's axis behind each of the output's.
  Axes sourceAxes(size_t rank) const;
};

inline OperatorPtr transpose(const Axes& permutation) {
  return make<Transpose>({std::vector<int64_t>(permutation.begin(), permutation.end())});
}

/// Inputs: the data, starts, ends, and optionally axes and steps. Bounds work as in Python.
struct Slice final : Operator {
  OperatorTraits traits() const override {
    return {.name = "Slice", .parameters = {1, 5}, .movedInputs = 1};
  }
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;

  /// Without a list of axes, the first few. Nothing until they are known.
  static std::optional<Axes> slicedAxes(Inputs inputs);
};

/// Inputs: the data, and a shape to broadcast it with.
struct Expand final : Operator {
  OperatorTraits traits() const override {
    return {.name = "Expand", .parameters = {1, 2}, .movedInputs = 1};
  }
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

/// Inputs: the data, and how often to repeat it along each axis.
struct Tile final : Operator {
  OperatorTraits traits() const override {
    return {.name = "Tile", .parameters = {1, 2}, .movedInputs = 1};
  }
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

struct BlockShuffleAttributes {
  int64_t blockSize = 1;
  /// From channels to blocks of pixels, and not the reverse.
  bool toSpace = true;
  /// The deep side's channels are [channel, row, column], and not [row, column, channel].
  bool channelMajor = false;
};

/// Depth to space and space to depth, on [batch, height, width, channels].
struct BlockShuffle final : WithAttributes<BlockShuffleAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "BlockShuffle", .movedInputs = 1}; }
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

/// A stage that fills the output with a view of the first input, which starts at `firstElement`.
void planStridedCopy(Planner& plan, const Shape& shape, const Strides& strides,
                     ptrdiff_t firstElement = 0);

}  // namespace lanewise::ops
