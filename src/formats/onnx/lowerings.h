#pragma once

#include "formats/onnx/node_context.h"

namespace lanewise::onnx {

// One table for each family of operators, keyed by `qualifiedType`.
std::span<const Lowering> activationLowerings();
std::span<const Lowering> attentionLowerings();
std::span<const Lowering> controlLowerings();
std::span<const Lowering> elementwiseLowerings();
std::span<const Lowering> imageLowerings();
std::span<const Lowering> indexingLowerings();
std::span<const Lowering> machineLearningLowerings();
std::span<const Lowering> matrixLowerings();
std::span<const Lowering> microsoftAttentionLowerings();
std::span<const Lowering> movementLowerings();
std::span<const Lowering> normalizationLowerings();
std::span<const Lowering> poolingLowerings();
std::span<const Lowering> quantizedLowerings();
std::span<const Lowering> randomLowerings();
std::span<const Lowering> recurrentLowerings();
std::span<const Lowering> reductionLowerings();
std::span<const Lowering> samplingLowerings();
std::span<const Lowering> sequenceLowerings();
std::span<const Lowering> signalLowerings();
std::span<const Lowering> textLowerings();
std::span<const Lowering> trainingLowerings();
std::span<const Lowering> treeLowerings();

/// As in `Conv` or `com.microsoft.FusedConv`.
std::string qualifiedType(const NodeProto& node);

/// Null for an operator that we lack.
const Lowering* loweringOf(const NodeProto& node);

/// Lowers a node as if it were of another type and had other inputs, but the same attributes.
Lowered lowerAs(std::string_view type, const NodeContext& node, Values inputs);

}  // namespace lanewise::onnx
