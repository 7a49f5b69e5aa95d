#pragma once

#include "formats/byte_source.h"
#include "graph/graph.h"

namespace lanewise::onnx {

Graph importModel(const ByteSource& source);

}  // namespace lanewise::onnx
