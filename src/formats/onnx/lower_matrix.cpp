#include "base/error.h"
#include "formats/onnx/attributes.h"
#include "formats/onnx/einsum.h"
#include "formats/onnx/lowerings.h"
#include "ops/determinant.h"

namespace lanewise::onnx {
namespace {

/// Integers stay as they are.
Term operandOf(const NodeContext& node, size_t index) {
  return isFloat(node[index].dtype()) ? node[index].widened() : node[index];
}

Term scaled(const NodeContext& node, Term x, std::string_view factor) {
  return node.real(factor, 1) == 1 ? x : x * node.real(factor);
}

Term gemm(const NodeContext& node) {
  const auto matrix = [&](size_t index, std::string_view transposed) {
    const Term given = operandOf(node, index).ofRank(2);
    return node.flag(transposed) ? given.transpose({1, 0}) : given;
  };
  const Term product = scaled(node, matrix(0, "transA").matMul(matrix(1, "transB")), "alpha");
  const bool adds = node.optionalInput(2) && node.real("beta", 1) != 0;
  return (adds ? product + scaled(node, operandOf(node, 2), "beta") : product)
      .cast(node[0].dtype());
}

Lowered lowerFusedGemm(const NodeContext& node) {
  const std::array parameters{static_cast<float>(node.real("activation_alpha", 0)),
                              static_cast<float>(node.real("activation_beta", 0))};
  return fusedActivation(node, gemm(node), parameters);
}

Lowered lowerFusedMatMul(const NodeContext& node) {
  const auto operand = [&](size_t index, std::string_view batch, std::string_view transposed) {
    Term x = operandOf(node, index);
    if (node.flag(batch)) x = x.moveAxis(0, -2);
    return node.flag(transposed) && x.rank() > 1 ? x.moveAxis(-1, -2) : x;
  };
  const Term left = operand(0, "transBatchA", "transA");
  return scaled(node, left.matMul(operand(1, "transBatchB", "transB")), "alpha")
      .cast(node[0].dtype());
}

Lowered lowerEinsum(const NodeContext& node) {
  const auto equation = stringsOf(node, "equation");
  if (equation.empty()) failMissing("equation");
  std::vector<Term> operands;
  const size_t count = node.variadicInputs().size();
  while (operands.size() < count) operands.push_back(operandOf(node, operands.size()));
  return einsum(equation[0], operands).cast(node[0].dtype());
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"Det",
     [](const NodeContext& node) -> Lowered { return node[0].then(make<ops::Determinant>()); }},
    {"Einsum", lowerEinsum},
    {"Gemm", [](const NodeContext& node) -> Lowered { return gemm(node); }},
    {"MatMul", [](const NodeContext& node) -> Lowered { return node[0].matMul(node[1]); }},
    {"com.microsoft.FusedGemm", lowerFusedGemm},
    {"com.microsoft.FusedMatMul", lowerFusedMatMul},
});

}  // namespace

std::span<const Lowering> matrixLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
