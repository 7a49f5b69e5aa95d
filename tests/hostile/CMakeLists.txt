# The core on a host that does the worst that it may: see host.h. None of this is in the package.
add_library(hostile-host OBJECT EXCLUDE_FROM_ALL host.cpp)
target_link_libraries(hostile-host PRIVATE settings)
target_compile_options(hostile-host PRIVATE -O1 -fno-builtin)

add_library(kernels-hostile OBJECT EXCLUDE_FROM_ALL ${KERNEL_SOURCES})
target_link_libraries(kernels-hostile PRIVATE settings)
target_include_directories(kernels-hostile PRIVATE .)
target_compile_options(kernels-hostile PRIVATE -O1)
target_precompile_headers(kernels-hostile PRIVATE ${COMMON_HEADERS})

add_binary(hostile hostile)
target_sources(lanewise-hostile PRIVATE controls.cpp)
target_link_libraries(lanewise-hostile PRIVATE hostile-host)
target_link_options(lanewise-hostile PRIVATE -sINITIAL_HEAP=2MB
  -sINCOMING_MODULE_JS_API=instantiateWasm -sEXPORTED_RUNTIME_METHODS=HEAPU8,HEAPF64)

add_executable(kernel-tests-hostile EXCLUDE_FROM_ALL)
target_link_libraries(kernel-tests-hostile PRIVATE core core-tests kernels-hostile hostile-host)
target_link_options(kernel-tests-hostile PRIVATE -O1 -sENVIRONMENT=node -sEXIT_RUNTIME)

add_executable(trap EXCLUDE_FROM_ALL trap.cpp)
target_link_libraries(trap PRIVATE core bindings thread-bindings kernels-fixed embind)
target_link_options(trap PRIVATE
  -O1 -pthread -Wno-pthreads-mem-growth -sPTHREAD_POOL_SIZE=1 -sENVIRONMENT=node -sEXIT_RUNTIME)

set_target_properties(kernel-tests-hostile trap PROPERTIES
  SUFFIX .cjs RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(kernel-tests kernel-tests-hostile)
add_custom_target(hostile DEPENDS lanewise-hostile trap)
