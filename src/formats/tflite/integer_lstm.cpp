#include "formats/tflite/integer_lstm.h"

#include <cmath>

#include "formats/tflite/tensors.h"
#include "ops/integer_lstm.h"
#include "ops/integer_product.h"
#include "ops/matmul.h"

namespace lanewise::tflite {
namespace {

/// Where the operands stand. There are weights and a bias for each of four gates.
enum Operand : uint8_t {
  Input = 0,
  InputWeights = 1,
  HiddenWeights = 5,
  ForgetPeephole = 10,
  Biases = 12,
  Projection = 16,
  Hidden = 18,
  Cell = 19,
  ForgetNormScale = 21,
};

/// Zero unless the operand is there, with that dtype and one scale.
float scaleOf(const NodeContext& node, size_t operand, DType dtype = DType::Int8) {
  if (!node.optionalInput(operand) || node.stored(operand).dtype() != dtype) return 0;
  const auto quantization = quantizationOf(node.inputTensor(operand));
  if (!quantization || quantization->scales.size() != 1) return 0;
  const auto scale = static_cast<float>(quantization->scales[0]);
  return std::isnormal(scale) && scale > 0 ? scale : 0;
}

int8_t zeroPointOf(const NodeContext& node, Operand operand) {
  return static_cast<int8_t>(quantizationOf(node.inputTensor(operand)).value().zeroPoints[0]);
}

Term joined(const NodeContext& node, size_t first) {
  Values gates;
  for (size_t gate = 0; gate < 4; ++gate) gates.push_back(node.stored(first + gate));
  return node.term(node.concat(std::move(gates), 0));
}

}  // namespace

// The factors are worked out in float32 and in LiteRT's order, since their last bits matter.
std::optional<kernels::IntegerCell> integerCellOf(const NodeContext& node,
                                                  std::optional<double> cellClip) {
  const float input = scaleOf(node, Input);
  const float hidden = scaleOf(node, Hidden);
  const float cellStep = scaleOf(node, Cell, DType::Int16);
  if (input == 0 || hidden == 0 || cellStep == 0) return {};
  for (const Operand extra : {ForgetPeephole, Projection, ForgetNormScale}) {
    if (node.optionalInput(extra)) return {};
  }
  kernels::IntegerCell cell{.units = toSize(node.stored(HiddenWeights + 1).fixedDim(0)),
                            .toHidden = kernels::Multiplier(static_cast<float>(0x1p-30 / hidden)),
                            .hiddenZeroPoint = zeroPointOf(node, Hidden),
                            .cellWholeBits = 15 + std::ilogb(cellStep),
                            .cellClip = static_cast<int32_t>(
                                std::min<double>(cellClip.value_or(0) / cellStep, INT16_MAX))};
  const bool isPowerOfTwo = cellStep == std::ldexp(1.F, cell.cellWholeBits - 15);
  if (!isPowerOfTwo || cell.cellWholeBits < 0 || cell.cellWholeBits > 6) return {};

  constexpr float kStepsInOne = 1U << (15 - kernels::IntegerCell::kGateWholeBits);
  for (size_t gate = 0; gate < 4; ++gate) {
    const float first = scaleOf(node, InputWeights + gate);
    const float second = scaleOf(node, HiddenWeights + gate);
    if (first == 0 || second == 0 || scaleOf(node, Biases + gate, DType::Int32) == 0) return {};
    cell.fromInput[gate] = kernels::Multiplier(first * input * kStepsInOne);
    cell.fromHidden[gate] = kernels::Multiplier(second * hidden * kStepsInOne);
  }
  return cell;
}

Values integerLstm(const NodeContext& node, const kernels::IntegerCell& cell, Term x) {
  Values operands{node.scope.quantized(node.inputIndex(Input), x.ofRank(3)),
                  joined(node, InputWeights).transpose({1, 0}),
                  node.graph.scalar(zeroPointOf(node, Input), DType::Int8)};
  operands.resize(ops::IntegerProduct::Count);
  const Term sums =
      x.with(node.graph.add(std::make_shared<ops::IntegerProduct>(make<ops::MatMul>()), operands));
  const auto state = [&](Operand operand) {
    return node.stored(operand).reshape({x.dim(1), -1}).cast(DType::Int16);
  };
  const Values results = node.graph.add(
      make<ops::IntegerLstm>(cell),
      {sums + joined(node, Biases), joined(node, HiddenWeights), state(Hidden), state(Cell)}, 3);
  const auto asStored = [&](Value* value, Operand operand) {
    return x.with(value).reshape({node.stored(operand).shape()}).cast(node.stored(operand).dtype());
  };
  return {x.with(results[0]).cast(DType::Int8), asStored(results[1], Hidden),
          asStored(results[2], Cell)};
}

}  // namespace lanewise::tflite
