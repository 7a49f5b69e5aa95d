#include "formats/onnx/lower_packed.h"

#include "base/error.h"
#include "formats/onnx/attributes.h"
#include "ops/block_matmul.h"
#include "ops/quantize.h"

namespace lanewise::onnx {
namespace {

int64_t bitsOf(const NodeContext& node) {
  const int64_t bits = node.integer("bits", 4);
  if (bits != 2 && bits != 4 && bits != 8) {
    fail(ErrorCode::Unsupported, "weights of ", bits, " bits are not supported; use 2, 4 or 8");
  }
  return bits;
}

/// Gives a byte to each of the values that the last axis packs, from the low bits up.
Term unpack(Term bytes, int64_t bits) {
  if (bits == 8) return bytes;
  Integers shifts;
  for (int64_t shift = 0; shift < 8; shift += bits) shifts.push_back(shift);
  const Term shifted = bytes.unsqueeze({-1}).combine(
      Function::ShiftRight, bytes.with(bytes.builder().integers(shifts)).cast(DType::Uint8));
  return (shifted & shifted.like((1 << bits) - 1))
      .reshape({bytes.shape(0, -1), bytes.fixedDim(-1) * 8 / bits});
}

}  // namespace

// `accuracy_level` is the least accuracy that will do: 4 is int8, and float32 serves for the rest.
Lowered lowerMatMulNBits(const NodeContext& node) {
  refuseInput(node, 4, "g_idx");
  const int64_t bits = bitsOf(node);
  const ops::BlockMatMulAttributes layout{
      toSize(bits), toSize(countOf(node, "K")), toSize(countOf(node, "N")),
      toSize(countOf(node, "block_size")), node.integer("accuracy_level", 0) == 4};
  if (layout.blockSize % 16 != 0) {
    fail(ErrorCode::InvalidModel, "expected a block size that 16 divides, got ", layout.blockSize);
  }
  Value* zeroPoints = node.optionalInput(3);
  if (zeroPoints && zeroPoints->info.dtype == DType::Uint8) {
    const auto blocks = divideUp(layout.depth, layout.blockSize);
    zeroPoints = unpack(node[3].reshape({layout.columns, -1}), bits)
                     .slice(1, 0, blocks)
                     .cast(DType::Float32);
  }
  return node[0]
      .then(make<ops::BlockMatMul>(layout), {node[1], node[2], zeroPoints})
      .plus(node.optionalInput(5));
}

// Only the rows that are asked for are unpacked.
Lowered lowerGatherBlockQuantized(const NodeContext& node) {
  const size_t rank = node.rankOf(0);
  const size_t gatherAxis = resolveAxis(node.integer("gather_axis", 0), rank);
  const size_t blockAxis = resolveAxis(node.integer("quantize_axis", 1), rank);
  // uint8 holds several values along the last axis, and the 4-bit types are elements of their own.
  const bool isPacked = node[0].dtype() == DType::Uint8;
  const int64_t bits = isPacked ? bitsOf(node) : 8;
  if (gatherAxis == blockAxis || (bits < 8 && blockAxis + 1 != rank)) {
    fail(ErrorCode::Unsupported, "gathering along axis ", gatherAxis, " with blocks along axis ",
         blockAxis, " is not supported");
  }
  const auto rowsOf = [&](size_t index) { return node[index].gather(node[1], gatherAxis); };
  const Term scales = rowsOf(2);
  const auto axis =
      static_cast<int64_t>(blockAxis) - (blockAxis > gatherAxis ? static_cast<int64_t>(rank) : 0);
  Value* zeroPoints = nullptr;
  if (node.optionalInput(3)) {
    zeroPoints = unpack(rowsOf(3), bits).slice(axis, 0, scales.dim(axis));
  } else if (isPacked) {
    zeroPoints = scales.like(1 << (bits - 1)).expand({scales.shape()});
  }
  const ops::ScalingAttributes scaling{scales.dtype(), axis, countOf(node, "block_size", 128)};
  return unpack(rowsOf(0), bits).then(make<ops::Dequantize>(scaling), {scales, zeroPoints});
}

}  // namespace lanewise::onnx
