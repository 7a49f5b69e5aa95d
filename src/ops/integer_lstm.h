#pragma once

#include "graph/operator.h"
#include "kernels/integer_lstm.h"

namespace lanewise::ops {

/// The steps of TFLite's LSTM of 8-bit weights and a 16-bit cell.
///
/// Inputs: the input's int32 sums [steps, batch, 4 * units], int8 weights [4 * units, units], and
/// the hidden state and the cell [batch, units]. Outputs: every hidden state, the last one, and the
/// last cell. States are int16, of which the hidden one uses the range of int8.
struct IntegerLstm final : WithAttributes<kernels::IntegerCell> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "IntegerLstm"}; }
  DType inferType(Inputs /*inputs*/) const override { return DType::Int16; }
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
