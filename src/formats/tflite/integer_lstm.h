#pragma once

#include "formats/tflite/node_context.h"
#include "kernels/integer_lstm.h"

// The fully quantised LSTM that converters make of a Keras layer.
namespace lanewise::tflite {

/// Nothing for any other: one with floats, coupled gates, peepholes, a projection or normalisation.
std::optional<kernels::IntegerCell> integerCellOf(const NodeContext& node,
                                                  std::optional<double> cellClip);

/// Runs over the real numbers `x` [steps, batch, features]. Gives every hidden state, the last one
/// and the last cell, as they are stored.
Values integerLstm(const NodeContext& node, const kernels::IntegerCell& cell, Term x);

}  // namespace lanewise::tflite
