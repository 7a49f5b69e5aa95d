# Times one pass on its own, which the package's API cannot. It runs in Node.
add_executable(bench-deduplicate EXCLUDE_FROM_ALL deduplicate.cpp)
target_link_libraries(bench-deduplicate PRIVATE core kernels-fixed)
target_link_options(bench-deduplicate PRIVATE -O1 -sENVIRONMENT=node -sEXIT_RUNTIME)
set_target_properties(bench-deduplicate PROPERTIES SUFFIX .cjs)
