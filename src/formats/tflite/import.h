#pragma once

#include "formats/byte_source.h"
#include "formats/surveyor.h"
#include "graph/module.h"

namespace lanewise::tflite {

Module importModel(const ByteSource& source);

void surveyModel(const ByteSource& source, const Surveyor& surveyor);

}  // namespace lanewise::tflite
