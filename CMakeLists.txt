cmake_minimum_required(VERSION 3.28)
project(lanewise LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(GENERATED ${PROJECT_BINARY_DIR}/generated)

# The conda prefix also holds the host's headers, so only what we use is put on the include path.
file(MAKE_DIRECTORY ${GENERATED})
foreach(library flatbuffers doctest xxhash.h)
  file(CREATE_LINK ${LANEWISE_TOOLCHAIN}/include/${library} ${GENERATED}/${library} SYMBOLIC)
endforeach()

add_custom_command(
  OUTPUT ${GENERATED}/schema_generated.h
  COMMAND ${LANEWISE_TOOLCHAIN}/bin/flatc --cpp --scoped-enums --no-warnings -o ${GENERATED}
          ${PROJECT_SOURCE_DIR}/src/formats/tflite/schema.fbs
  DEPENDS src/formats/tflite/schema.fbs)

add_library(settings INTERFACE)
target_include_directories(settings INTERFACE src)
target_include_directories(settings SYSTEM INTERFACE ${GENERATED} node_modules/protozero/include)
target_compile_definitions(settings INTERFACE NDEBUG)
# -fwrapv: integer tensors wrap on overflow.
target_compile_options(settings INTERFACE
  -msimd128 -fwasm-exceptions -fwrapv -fno-math-errno
  -Wall -Wextra -Werror -Wno-missing-field-initializers)
target_link_options(settings INTERFACE
  -fwasm-exceptions -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=1MB)

# All but the kernels is compiled once, for size.
file(GLOB_RECURSE CORE_SOURCES CONFIGURE_DEPENDS src/*.cpp)
file(GLOB KERNEL_SOURCES CONFIGURE_DEPENDS src/kernels/*.cpp)
file(GLOB BINDING_SOURCES CONFIGURE_DEPENDS bindings/*.cpp)
list(REMOVE_ITEM CORE_SOURCES ${KERNEL_SOURCES})
set(COMMON_HEADERS <algorithm> <array> <cmath> <functional> <list> <memory> <optional> <ranges>
                   <span> <string> <unordered_map> <vector>)

add_library(core OBJECT ${CORE_SOURCES} ${GENERATED}/schema_generated.h)
target_link_libraries(core PUBLIC settings)
target_compile_options(core PUBLIC -Os)
target_precompile_headers(core PRIVATE ${COMMON_HEADERS})

add_library(bindings OBJECT ${BINDING_SOURCES})
target_link_libraries(bindings PRIVATE core)
target_precompile_headers(bindings REUSE_FROM core)

file(GLOB TEST_SOURCES CONFIGURE_DEPENDS tests/core/*.cpp)
add_library(core-tests OBJECT EXCLUDE_FROM_ALL ${TEST_SOURCES})
target_link_libraries(core-tests PRIVATE core)
target_precompile_headers(core-tests REUSE_FROM core)
add_custom_target(kernel-tests)

# One unknown opcode fails a whole module, so relaxed SIMD needs a binary of its own.
foreach(simd relaxed fixed)
  add_library(kernels-${simd} OBJECT ${KERNEL_SOURCES})
  target_link_libraries(kernels-${simd} PRIVATE settings)
  target_compile_options(kernels-${simd} PRIVATE -O3 $<$<STREQUAL:${simd},relaxed>:-mrelaxed-simd>)
  target_precompile_headers(kernels-${simd} PRIVATE ${COMMON_HEADERS})

  # The TypeScript loader finds and compiles the wasm, so the glue needs no host-specific code.
  add_executable(lanewise-${simd})
  target_link_libraries(lanewise-${simd} PRIVATE core bindings kernels-${simd} embind)
  target_link_options(lanewise-${simd} PRIVATE
    ${LANEWISE_LINK_LEVEL} --no-entry -sMODULARIZE -sEXPORT_NAME=createCore -sEMBIND_AOT
    -sDYNAMIC_EXECUTION=0 -sFILESYSTEM=0 -sENVIRONMENT=web,worker -sINITIAL_HEAP=2MB
    -sINCOMING_MODULE_JS_API=instantiateWasm -sEXPORTED_RUNTIME_METHODS=HEAPU8,HEAPF64)
  set_target_properties(lanewise-${simd} PROPERTIES
    OUTPUT_NAME core RUNTIME_OUTPUT_DIRECTORY ${simd})

  add_executable(kernel-tests-${simd} EXCLUDE_FROM_ALL)
  target_link_libraries(kernel-tests-${simd} PRIVATE core core-tests kernels-${simd})
  target_link_options(kernel-tests-${simd} PRIVATE -O1 -sENVIRONMENT=node -sEXIT_RUNTIME)
  set_target_properties(kernel-tests-${simd} PROPERTIES SUFFIX .cjs)
  add_dependencies(kernel-tests kernel-tests-${simd})
endforeach()

# The binaries differ only inside their kernels, so one copy of the glue serves both.
add_custom_target(package-files ALL
  COMMAND ${CMAKE_COMMAND} -E compare_files relaxed/core.js fixed/core.js
  COMMAND ${CMAKE_COMMAND} -E make_directory
          ${PROJECT_SOURCE_DIR}/dist ${PROJECT_SOURCE_DIR}/web/generated
  COMMAND ${CMAKE_COMMAND} -E copy fixed/core.js ${PROJECT_SOURCE_DIR}/web/generated/core.cjs
  COMMAND ${CMAKE_COMMAND} -E copy fixed/core.wasm ${PROJECT_SOURCE_DIR}/dist/lanewise-fixed.wasm
  COMMAND ${CMAKE_COMMAND} -E copy relaxed/core.wasm
          ${PROJECT_SOURCE_DIR}/dist/lanewise-relaxed.wasm
  DEPENDS lanewise-relaxed lanewise-fixed)

add_subdirectory(bench)
add_subdirectory(bench/eager)
