#include "ops/block_matmul.h"
#include "ops/builder.h"
#include "ops/matmul.h"
#include "ops/quantize.h"
#include "passes/fold_constants.h"
#include "passes/quantization.h"
#include "passes/quantized_match.h"

namespace lanewise::passes {
namespace {

/// Fewer weights than this fit the cache as floats, where they multiply faster.
constexpr size_t kLeastWeights = 256 * 1024;

/// What makes the integers of this type unsigned.
int32_t offsetOf(DType dtype) {
  return kindOf(dtype) == DTypeKind::Signed ? 1 << (bitsOf(dtype) - 1) : 0;
}

Tensor packColumns(const TensorInfo& stored, const ops::BlockMatMulAttributes& layout) {
  const size_t paddedDepth = roundUp(layout.depth, layout.blockSize);
  const Tensor packed(DType::Uint8, {layout.columns, paddedDepth / 8 * layout.bits});
  std::ranges::fill(packed.bytes(), std::byte{0});
  const int32_t offset = offsetOf(stored.dtype);
  for (size_t column = 0; column < layout.columns; ++column) {
    std::byte* to = &packed.bytes()[column * packed.shape()[1]];
    for (size_t row = 0; row < layout.depth; ++row) {
      const auto weight =
          std::byte(std::to_integer<int32_t>(stored.data[row * layout.columns + column]) + offset);
      to[row * layout.bits / 8] |= weight << (row * layout.bits % 8);
    }
  }
  return packed;
}

Value* multiplyPacked(const ops::Builder& build, Value* x, const Node& dequantize) {
  const TensorInfo& stored = dequantize.inputs[0]->info;
  if (!stored.data || stored.rank() != 2 || stored.size() < kLeastWeights ||
      !isInteger(stored.dtype) || bitsOf(stored.dtype) > 8) {
    return nullptr;
  }
  constexpr size_t kBlockStep = 16;
  const Shape shape = stored.shape();
  ops::BlockMatMulAttributes layout{bitsOf(stored.dtype), shape[0], shape[1],
                                    roundUp(shape[0], kBlockStep)};
  if (const ops::Scaling& scaling = *dequantize.as<ops::Scaling>(); !hasOneScale(dequantize)) {
    const bool isBlocked = scaling.blockSize > 0;
    if (resolveAxis(scaling.axis, 2) != (isBlocked ? 0 : 1) ||
        scaling.blockSize % kBlockStep != 0) {
      return nullptr;
    }
    if (isBlocked) layout.blockSize = std::min<uint64_t>(scaling.blockSize, layout.blockSize);
  }

  Graph& graph = build.graph;
  const auto blocks = static_cast<int64_t>(divideUp(layout.depth, layout.blockSize));
  const auto byBlock = [&](Value* list, double offset) {
    Value* offsets =
        build.fill(graph.scalar(offset, DType::Float32), build.integers({blocks, shape[1]}));
    return build.transpose(
        build.addBias(offsets, list ? build.cast(list, DType::Float32) : nullptr), {1, 0});
  };
  return build.add<ops::BlockMatMul>(
      layout, {x, graph.constant(packColumns(stored, layout)), byBlock(dequantize.inputs[1], 0),
               byBlock(dequantize.optionalInput(2), offsetOf(stored.dtype))});
}

}  // namespace

void foldAllButQuantizedWeights(Graph& graph) {
  graph.rewrite([&](Node& node) {
    if (node.as<ops::Dequantize>() && sizeOf(node.inputs[0]->info.dtype) == 1) return Values();
    return evaluateConstants(graph, *node.op, node.inputs, node.outputs.size());
  });
}

void keepMatricesPacked(Graph& graph) {
  if (!graph.mayHold<ops::Dequantize>()) return;
  graph.rewriteValues([&](Node& node) -> Value* {
    const bool matches = node.as<ops::MatMul>() && node.inputs.size() == 2 &&
                         node.inputs[0]->info.dtype == DType::Float32 &&
                         node.inputs[1]->producedBy<ops::Dequantize>() && node.inputs[1]->uses == 1;
    return matches ? multiplyPacked(ops::Builder(graph), node.inputs[0], *node.inputs[1]->producer)
                   : nullptr;
  });
}

}  // namespace lanewise::passes
