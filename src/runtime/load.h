#pragma once

#include "formats/byte_source.h"
#include "formats/identify.h"
#include "formats/surveyor.h"
#include "graph/module.h"

namespace lanewise {

/// Imports a model of either format, and makes it ready to run.
Module loadModule(const ByteSource& source, bool optimize);

/// Tells `surveyor` what the file declares, without reading its weights.
Format surveyModel(const ByteSource& source, const Surveyor& surveyor);

}  // namespace lanewise
