#pragma once

#include "formats/onnx/node_context.h"

namespace lanewise::onnx {

// One table for each family of operators, keyed by `qualifiedType`.
std::span<const Lowering> elementwiseLowerings();
std::span<const Lowering> movementLowerings();
std::span<const Lowering> imageLowerings();
std::span<const Lowering> reductionLowerings();
std::span<const Lowering> controlLowerings();
std::span<const Lowering> quantizedLowerings();

/// As in `Conv` or `com.microsoft.FusedConv`.
std::string qualifiedType(const NodeProto& node);

/// Null for an operator that we lack.
const Lowering* loweringOf(const NodeProto& node);

}  // namespace lanewise::onnx
