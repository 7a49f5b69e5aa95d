#pragma once

#include "formats/byte_source.h"
#include "graph/graph.h"

namespace lanewise::tflite {

Graph importModel(const ByteSource& source);

}  // namespace lanewise::tflite
