#include "formats/onnx/lowerings.h"

#include "base/text.h"

namespace lanewise::onnx {

std::string qualifiedType(const NodeProto& node) {
  return node.domain.empty() ? node.type : join({node.domain, ".", node.type});
}

const Lowering* loweringOf(const NodeProto& node) {
  return findLowering({elementwiseLowerings(), movementLowerings(), imageLowerings(),
                       reductionLowerings(), controlLowerings(), quantizedLowerings()},
                      qualifiedType(node));
}

}  // namespace lanewise::onnx
