#pragma once

#include <array>
#include <optional>

#include "kernels/panels.h"
#include "ops/pointwise.h"

namespace lanewise::ops {

/// Packs a float32 matrix [columns, depth] for `Recurrent`. Constant folding does that once.
struct PackMatrix final : WithAttributes<kernels::Panels> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "PackMatrix"}; }
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

enum class Cell : uint8_t {
  /// One gate.
  Simple,
  /// The gates are update, reset and candidate.
  Gru,
  /// The gates are input, output, forget and candidate.
  Lstm,
};

struct RecurrentAttributes {
  Cell cell = Cell::Simple;
  /// The width of a gate, and that of the hidden state. They differ only with a projection.
  size_t units = 0;
  size_t width = 0;
  bool reverse = false;
  /// Of the gates, of the candidate, and of an LSTM's cell on its way out. The operand of a binary
  /// step is the activation's own argument.
  std::array<Chain, 3> activations{Chain{{Function::Sigmoid}}, Chain{{Function::Tanh}},
                                   Chain{{Function::Tanh}}};
  /// Unary steps for each new hidden state, before it is stored and fed back.
  Chain hiddenSteps;
  /// Bounds on the size of the gates' arguments, of an LSTM's cell, and of its projection.
  std::optional<double> gateClip;
  std::optional<double> cellClip;
  std::optional<double> projectionClip;
  /// A bound on the drive, which `recurrentLayer` applies. Integer layers saturate there.
  std::optional<double> driveClip;
  /// An LSTM's forget gate is one minus its input gate.
  bool coupled = false;
  /// A GRU's reset gate scales the product with the candidate's weights, and not the state.
  bool resetsProduct = false;
  /// For an LSTM that standardises each gate.
  double epsilon = 0;

  size_t gateCount() const { return cell == Cell::Lstm ? 4 : cell == Cell::Gru ? 3 : 1; }
  /// Of the product with the hidden state, which leaves out a GRU's candidate.
  kernels::Panels firstPanels() const {
    return {width, checkedMultiply(units, cell == Cell::Gru ? 2U : gateCount())};
  }
  /// Of a GRU's candidate, or an LSTM's projection.
  kernels::Panels secondPanels() const { return {units, width}; }
};

/// The steps of a recurrent layer in one direction, in float32. `recurrentLayer` sets it up.
/// Outputs: every hidden state [steps, batch, width], the last one, and an LSTM's last cell.
struct Recurrent final : WithAttributes<RecurrentAttributes> {
  enum Input : uint8_t {
    /// What the layer's input and biases add to the gates: [steps, batch, gates * units].
    Drive,
    FirstWeights,
    // The rest are optional.
    InitialHidden,
    InitialCell,
    /// A sequence keeps its state past its length, and gives zeros there.
    Lengths,
    /// For the input, output and forget gates.
    Peepholes,
    SecondWeights,
    SecondBias,
    /// Applied to each gate after it is standardised.
    NormScale,
    NormBias,
  };

  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "Recurrent"}; }
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
