#pragma once

/// Only threads look at this clock, and the fuzz targets start none.
inline double emscripten_get_now() { return 0; }
