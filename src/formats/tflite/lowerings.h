#pragma once

#include "formats/tflite/node_context.h"

namespace lanewise::tflite {

using Lowering = lanewise::Lowering<NodeContext>;

// One table for each family of operators. These compute with real numbers, so their quantised
// inputs arrive dequantised.
std::span<const Lowering> elementwiseLowerings();
std::span<const Lowering> reductionLowerings();
std::span<const Lowering> imageLowerings();
std::span<const Lowering> recurrentLowerings();
std::span<const Lowering> detectionLowerings();
// These move elements, and get them as they are stored.
std::span<const Lowering> shapeLowerings();
std::span<const Lowering> movementLowerings();
std::span<const Lowering> indexingLowerings();
std::span<const Lowering> controlLowerings();

struct FoundLowering {
  /// Null if the operator is not supported.
  const Lowering* lowering;
  bool movesStored;
};

FoundLowering loweringOf(std::string_view type);

/// Refuses a file that has any operator without a lowering.
void checkSupport(const ModelFile& file);

}  // namespace lanewise::tflite
