#include "harness.h"

using namespace lanewise;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (fuzz::formatOf({data, size}) != Format::Tflite) return -1;
  fuzz::tryToLoad({data, size}, false);
  return 0;
}
