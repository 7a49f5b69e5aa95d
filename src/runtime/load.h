#pragma once

#include "formats/byte_source.h"
#include "graph/graph.h"

namespace lanewise {

/// Imports a model of either format, and makes it ready to run.
Graph loadGraph(const ByteSource& source, bool optimize);

}  // namespace lanewise
