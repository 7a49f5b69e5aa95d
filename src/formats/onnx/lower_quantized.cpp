#include "formats/onnx/lowerings.h"

namespace lanewise::onnx {

std::span<const Lowering> quantizedLowerings() { return {}; }

}  // namespace lanewise::onnx
