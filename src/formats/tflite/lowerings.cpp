#include "formats/tflite/lowerings.h"

namespace lanewise::tflite {

FoundLowering loweringOf(std::string_view type) {
  const Lowering* mover = findLowering(
      {shapeLowerings(), movementLowerings(), indexingLowerings(), controlLowerings()}, type);
  if (mover) return {mover, true};
  return {findLowering({elementwiseLowerings(), reductionLowerings(), imageLowerings(),
                        recurrentLowerings(), detectionLowerings()},
                       type),
          false};
}

void checkSupport(const ModelFile& file) {
  std::set<std::string> missing;
  for (const schema::SubGraph* subgraph : file.subgraphs()) {
    for (const schema::Operator* op : itemsOf(subgraph->operators())) {
      if (const std::string& type = file.typeOf(*op); !loweringOf(type).lowering) {
        missing.insert(type);
      }
    }
  }
  const auto refuseWithAdvice = [&](std::string_view prefix, std::string_view advice) {
    if (std::ranges::any_of(missing, [&](const auto& type) { return type.starts_with(prefix); })) {
      fail(ErrorCode::Unsupported, "the model uses ", missing, ". ", advice);
    }
  };
  refuseWithAdvice("edgetpu-custom-op",
                   "It was compiled for the Edge TPU; load the .tflite file that was given to "
                   "edgetpu_compiler");
  refuseWithAdvice("Flex",
                   "Flex operators need all of TensorFlow; convert without SELECT_TF_OPS in "
                   "target_spec.supported_ops, or export the model to ONNX");
  refuseMissingOperators(missing);
}

}  // namespace lanewise::tflite
