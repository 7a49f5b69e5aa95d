#pragma once

#include <cstdint>

// The fuzz targets start no threads, so no one waits.
inline int emscripten_futex_wait(void* /*address*/, uint32_t /*seen*/, double /*timeout*/) {
  return 0;
}
inline int emscripten_futex_wake(void* /*address*/, int /*count*/) { return 0; }
