# The speed limit that benchmarks compare against: bare wasm modules with no glue and no imports.
add_custom_target(bench-limit)

foreach(simd relaxed fixed)
  add_executable(limit-${simd} EXCLUDE_FROM_ALL limit.cpp)
  target_compile_options(limit-${simd} PRIVATE -O3 -msimd128)
  target_link_options(limit-${simd} PRIVATE -O1 --no-entry)
  set_target_properties(limit-${simd} PROPERTIES
    SUFFIX .wasm
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(bench-limit limit-${simd})
endforeach()

target_compile_options(limit-relaxed PRIVATE -mrelaxed-simd)
