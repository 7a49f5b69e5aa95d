#pragma once

#include "formats/byte_source.h"
#include "graph/module.h"

namespace lanewise::tflite {

Module importModel(const ByteSource& source);

}  // namespace lanewise::tflite
