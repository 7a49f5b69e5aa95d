#pragma once

#include <array>
#include <cstddef>

#include "kernels/fixed_point.h"

namespace lanewise::kernels {

/// The gates are input, forget, candidate and output. Their arguments have 12 bits after the point.
struct IntegerCell {
  static constexpr int32_t kGateWholeBits = 3;

  size_t units = 0;
  /// From the sums of the input, and those of the hidden state, to a gate's argument.
  std::array<Multiplier, 4> fromInput;
  std::array<Multiplier, 4> fromHidden;
  /// From the output gate times the activated cell, with 30 bits after the point, to the state.
  Multiplier toHidden;
  int32_t hiddenZeroPoint = 0;
  /// How many of the cell's 16 bits are before the point: 0 to 6.
  int32_t cellWholeBits = 0;
  /// In the cell's own steps. Zero for none.
  int32_t cellClip = 0;
};

/// One step of one sequence. It updates `cell`, and writes the next hidden state.
void stepIntegerLstm(const IntegerCell& layer, const int32_t* inputSums, const int8_t* weights,
                     const int16_t* hidden, int16_t* cell, int16_t* next);

}  // namespace lanewise::kernels
