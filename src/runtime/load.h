#pragma once

#include "formats/byte_source.h"
#include "graph/module.h"

namespace lanewise {

/// Imports a model of either format, and makes it ready to run.
Module loadModule(const ByteSource& source, bool optimize);

}  // namespace lanewise
