#include "formats/onnx/lowerings.h"
#include "formats/onnx/tensor_proto.h"
#include "ops/quantize.h"

namespace lanewise::onnx {
namespace {

ops::ScalingAttributes scalingOf(const NodeContext& node, DType otherwise) {
  const int64_t stated = node.integer("output_dtype", 0);
  return {.to = stated == 0 ? otherwise : toDType(stated),
          .axis = node.integer("axis", 1),
          .blockSize = node.integer("block_size", 0)};
}

Lowered lowerQuantize(const NodeContext& node) {
  Value* zeroPoint = node.optionalInput(2);
  return node.add<ops::Quantize>(scalingOf(node, zeroPoint ? zeroPoint->info.dtype : DType::Uint8),
                                 {node.input(0), node.input(1), zeroPoint});
}

Lowered lowerDequantize(const NodeContext& node) {
  return node.add<ops::Dequantize>(scalingOf(node, node.input(1)->info.dtype),
                                   {node.input(0), node.input(1), node.optionalInput(2)});
}

Lowered lowerDynamicQuantize(const NodeContext& node) {
  const Values fit = node.graph.add(make<ops::FitQuantization>(), {node.input(0)}, 2);
  return Values{node.add<ops::Quantize>({.to = DType::Uint8}, {node.input(0), fit[0], fit[1]}),
                fit[0], node.cast(fit[1], DType::Uint8)};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"DequantizeLinear", lowerDequantize},
    {"DynamicQuantizeLinear", lowerDynamicQuantize},
    {"QuantizeLinear", lowerQuantize},
    {"com.microsoft.DequantizeLinear", lowerDequantize},
    {"com.microsoft.QuantizeLinear", lowerQuantize},
});

}  // namespace

std::span<const Lowering> quantizedLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
