#include "passes/quantized_match.h"

#include <cmath>

#include "ops/integer_product.h"
#include "ops/quantize.h"
#include "passes/match.h"

namespace lanewise::passes {

bool hasOneScale(const Node& scaling) {
  const TensorInfo& scale = scaling.inputs[1]->info;
  return scale.ranked && product(scale.dims) == 1;
}

std::optional<Uniform> uniformOf(const Node& scaling) {
  if (!hasOneScale(scaling)) return {};
  const Value* given = scaling.optionalInput(2);
  const auto scale = scaling.inputs[1]->info.numbers();
  const auto zeroPoint = given ? given->info.numbers() : std::vector<double>{0};
  if (!scale || !zeroPoint || zeroPoint->size() != 1) return {};
  const Uniform uniform{static_cast<float>(scale->front()),
                        static_cast<int32_t>(std::fmod(zeroPoint->front(), 0x1p17))};
  const bool isPlain = std::isnormal(uniform.scale) && uniform.scale > 0;
  return isPlain && uniform.zeroPoint == zeroPoint->front() ? std::optional(uniform) : std::nullopt;
}

const Node* dequantizedBytes(const Value* value) {
  const bool matches = value->producedBy<ops::Dequantize>() && value->info.ranked &&
                       value->info.dtype == DType::Float32 &&
                       ops::isByte(value->producer->inputs[0]->info.dtype);
  return matches ? value->producer : nullptr;
}

std::optional<Rounded> roundedBy(const Node& node) {
  const auto* quantize = node.as<ops::Quantize>();
  const auto uniform = quantize && ops::isByte(quantize->to) ? uniformOf(node) : std::nullopt;
  if (!uniform || std::abs(uniform->zeroPoint) > UINT8_MAX) return {};
  Rounded rounded{
      node.inputs[0], uniform->scale, {.dtype = quantize->to, .zeroPoint = uniform->zeroPoint}};
  if (Value* x = argumentOf(rounded.value, Function::Relu)) {
    rounded.target.low = 0;
    rounded.value = x;
  } else if (Value* clamped = argumentOf(rounded.value, Function::Clamp)) {
    rounded.target.low = static_cast<float>(stepOf(rounded.value)->alpha) / rounded.scale;
    rounded.target.high = static_cast<float>(stepOf(rounded.value)->beta) / rounded.scale;
    rounded.value = clamped;
  }
  if (std::isunordered(rounded.target.low, rounded.target.high)) return {};
  return node.inputs[0]->uses == 1 && rounded.value->uses == 1 ? std::optional(rounded)
                                                               : std::nullopt;
}

}  // namespace lanewise::passes
