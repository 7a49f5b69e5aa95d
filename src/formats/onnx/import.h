#pragma once

#include "formats/byte_source.h"
#include "formats/surveyor.h"
#include "graph/graph.h"

namespace lanewise::onnx {

Graph importModel(const ByteSource& source);

void surveyModel(const ByteSource& source, const Surveyor& surveyor);

}  // namespace lanewise::onnx
