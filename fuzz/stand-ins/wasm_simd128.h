#pragma once

// wasm's intrinsics, on the host's own vectors.
#define SIMDE_WASM_SIMD128_ENABLE_NATIVE_ALIASES
#include <simde/wasm/simd128.h>
