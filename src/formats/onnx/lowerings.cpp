#include "formats/onnx/lowerings.h"

#include "base/text.h"

namespace lanewise::onnx {
namespace {

const Lowering* loweringOfType(std::string_view type) {
  return findLowering({activationLowerings(),
                       attentionLowerings(),
                       controlLowerings(),
                       elementwiseLowerings(),
                       imageLowerings(),
                       indexingLowerings(),
                       machineLearningLowerings(),
                       matrixLowerings(),
                       microsoftAttentionLowerings(),
                       movementLowerings(),
                       normalizationLowerings(),
                       poolingLowerings(),
                       quantizedLowerings(),
                       randomLowerings(),
                       recurrentLowerings(),
                       reductionLowerings(),
                       samplingLowerings(),
                       sequenceLowerings(),
                       signalLowerings(),
                       textLowerings(),
                       trainingLowerings(),
                       treeLowerings()},
                      type);
}

}  // namespace

std::string qualifiedType(const NodeProto& node) {
  return node.domain.empty() ? node.type : join({node.domain, ".", node.type});
}

const Lowering* loweringOf(const NodeProto& node) { return loweringOfType(qualifiedType(node)); }

Lowered lowerAs(std::string_view type, const NodeContext& node, Values inputs) {
  NodeContext other = node;
  other.replaceInputs(std::move(inputs));
  return loweringOfType(type)->lower(other);
}

}  // namespace lanewise::onnx
