#pragma once

#include "formats/onnx/node_context.h"

// The `com.microsoft` operators whose weights have a few bits each, and a scale for each block.
namespace lanewise::onnx {

Lowered lowerMatMulNBits(const NodeContext& node);
Lowered lowerGatherBlockQuantized(const NodeContext& node);

}  // namespace lanewise::onnx
