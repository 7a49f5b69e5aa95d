#pragma once

#include "ops/recurrent.h"
#include "ops/term.h"

namespace lanewise {

/// The tensors of one direction of a layer, with the gates in the order that `ops::Cell` gives.
struct RecurrentTensors {
  /// [gates * units, features] and [gates * units, width].
  Value* inputWeights = nullptr;
  Value* recurrentWeights = nullptr;
  // The rest are optional.
  /// [gates * units]. With `normScale`, it is added after the gates are standardised.
  Value* bias = nullptr;
  /// [batch, width] and [batch, units].
  Value* initialHidden = nullptr;
  Value* initialCell = nullptr;
  /// Integers, [batch].
  Value* lengths = nullptr;
  /// An LSTM's: [3 * units], [width, units] and [gates * units].
  Value* peepholes = nullptr;
  Value* projection = nullptr;
  Value* normScale = nullptr;
  /// [width]: added to an LSTM's projection, or to the recurrent product of a GRU's candidate.
  Value* productBias = nullptr;
};

/// Runs a layer over `x` [steps, batch, features], and gives the outputs of `ops::Recurrent` in the
/// dtype of `x`. The attributes' `width`, and `units` if it is zero, are taken from the weights.
Values recurrentLayer(ops::Term x, ops::RecurrentAttributes attributes,
                      const RecurrentTensors& tensors);

}  // namespace lanewise
