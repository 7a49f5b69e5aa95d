#include "kernels/integer_lstm.h"

#include <algorithm>

namespace lanewise::kernels {
namespace {

int32_t toShort(int64_t value) {
  return static_cast<int32_t>(std::clamp<int64_t>(value, INT16_MIN, INT16_MAX));
}

[[gnu::noinline]] int32_t dot(const int8_t* weights, const int16_t* hidden, int32_t zeroPoint,
                              size_t count) {
  int32_t sum = 0;
#pragma clang loop vectorize_width(8)
  for (size_t at = 0; at < count; ++at) {
    sum += weights[at] * static_cast<int16_t>(hidden[at] - zeroPoint);
  }
  return sum;
}

}  // namespace

void stepIntegerLstm(const IntegerCell& layer, const int32_t* inputSums, const int8_t* weights,
                     const int16_t* hidden, int16_t* cell, int16_t* next) {
  const size_t units = layer.units;
  for (size_t unit = 0; unit < units; ++unit) {
    std::array<int32_t, 4> gates{};
    for (size_t gate = 0; gate < gates.size(); ++gate) {
      const size_t row = gate * units + unit;
      const int64_t drive = toShort(layer.fromInput[gate](inputSums[row]));
      const int32_t sum = dot(weights + row * units, hidden, layer.hiddenZeroPoint, units);
      gates[gate] = (gate == 2 ? fixedTanh : fixedSigmoid)(
          toShort(drive + layer.fromHidden[gate](sum)), IntegerCell::kGateWholeBits);
    }
    const auto [input, forget, candidate, output] = gates;
    int32_t value = toShort(shiftRounding(forget * cell[unit], 15) +
                            shiftRounding(input * candidate, 15 + layer.cellWholeBits));
    if (layer.cellClip > 0) value = std::clamp(value, -layer.cellClip, layer.cellClip);
    cell[unit] = static_cast<int16_t>(value);
    const int32_t steps = layer.toHidden(output * fixedTanh(value, layer.cellWholeBits));
    next[unit] = static_cast<int16_t>(
        std::clamp<int32_t>(steps + layer.hiddenZeroPoint, INT8_MIN, INT8_MAX));
  }
}

}  // namespace lanewise::kernels
