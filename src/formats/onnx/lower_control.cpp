#include "formats/onnx/lowerings.h"

namespace lanewise::onnx {

std::span<const Lowering> controlLowerings() { return {}; }

}  // namespace lanewise::onnx
