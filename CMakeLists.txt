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
# libc++'s other std::function needs no vtable and no type name for each lambda.
target_compile_definitions(settings INTERFACE
  NDEBUG _LIBCPP_ABI_OPTIMIZED_FUNCTION _LIBCPP_HAS_NO_RTTI)
# -fwrapv: integer tensors wrap on overflow.
# -matomics: the same objects then link with plain memory and with shared.
target_compile_options(settings INTERFACE
  -msimd128 -matomics -fwasm-exceptions -fwrapv -fno-math-errno
  -Wall -Wextra -Werror -Wno-missing-field-initializers)
target_link_options(settings INTERFACE
  -fwasm-exceptions -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=1MB)

# All but the kernels is compiled once, for size.
file(GLOB_RECURSE CORE_SOURCES CONFIGURE_DEPENDS src/*.cpp)
file(GLOB KERNEL_SOURCES CONFIGURE_DEPENDS src/kernels/*.cpp)
file(GLOB BINDING_SOURCES CONFIGURE_DEPENDS bindings/*.cpp)
list(REMOVE_ITEM CORE_SOURCES ${KERNEL_SOURCES})
list(FILTER BINDING_SOURCES EXCLUDE REGEX "/threads.cpp$")
set(COMMON_HEADERS <algorithm> <array> <cmath> <functional> <list> <memory> <optional> <ranges>
                   <span> <string> <unordered_map> <vector>)

add_library(core OBJECT ${CORE_SOURCES} ${GENERATED}/schema_generated.h)
target_link_libraries(core PUBLIC settings)
target_compile_options(core PUBLIC -Os)
target_precompile_headers(core PRIVATE ${COMMON_HEADERS})

# What runs only while a model loads, or spends its time elsewhere, gives up inlining too.
file(GLOB_RECURSE COLD_SOURCES CONFIGURE_DEPENDS src/formats/*.cpp src/passes/*.cpp)
foreach(name graph/graph graph/trace graph/verify
        ops/builder ops/control ops/conv ops/conv_transpose ops/conv_winograd ops/dynamic_rounding
        ops/fourier ops/image ops/integer_weights ops/lookup ops/pad ops/pool ops/quantized_axis
        ops/reshape ops/resize ops/sample ops/sequence ops/strided ops/string_cast ops/term ops/text
        ops/window
        runtime/load runtime/pipeline runtime/program runtime/session
        runtime/batching/axis_rules runtime/batching/proof runtime/batching/row_by_row
        runtime/batching/step)
  list(APPEND COLD_SOURCES src/${name}.cpp)
endforeach()
set_source_files_properties(${COLD_SOURCES} PROPERTIES COMPILE_OPTIONS -Oz)
# The reductions are unrolled by hand where it pays.
set_source_files_properties(src/kernels/reduce.cpp PROPERTIES COMPILE_OPTIONS -fno-unroll-loops)

add_library(bindings OBJECT ${BINDING_SOURCES})
target_link_libraries(bindings PRIVATE core)
target_precompile_headers(bindings REUSE_FROM core)

add_library(thread-bindings OBJECT EXCLUDE_FROM_ALL bindings/threads.cpp)
target_link_libraries(thread-bindings PRIVATE core)
target_precompile_headers(thread-bindings REUSE_FROM core)

file(GLOB TEST_SOURCES CONFIGURE_DEPENDS tests/core/*.cpp)
add_library(core-tests OBJECT EXCLUDE_FROM_ALL ${TEST_SOURCES})
target_link_libraries(core-tests PRIVATE core)
target_precompile_headers(core-tests REUSE_FROM core)
add_custom_target(kernel-tests)

# Never built here: this gives clang-tidy the commands for the sources of fuzz/.
file(GLOB_RECURSE FUZZ_SOURCES CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(fuzz-sources OBJECT EXCLUDE_FROM_ALL ${FUZZ_SOURCES})
target_link_libraries(fuzz-sources PRIVATE core)
target_include_directories(fuzz-sources PRIVATE fuzz)

# The TypeScript loader finds and compiles the wasm, so the glue needs no host-specific code.
function(add_binary name simd)
  add_executable(lanewise-${name} EXCLUDE_FROM_ALL)
  target_link_libraries(lanewise-${name} PRIVATE core bindings kernels-${simd} embind)
  target_link_options(lanewise-${name} PRIVATE
    -O1 --profiling-funcs --no-entry -sMODULARIZE -sEXPORT_NAME=createCore -sEMBIND_AOT
    -sDYNAMIC_EXECUTION=0 -sFILESYSTEM=0 -sENVIRONMENT=web,worker)
  set_target_properties(lanewise-${name} PROPERTIES
    OUTPUT_NAME core RUNTIME_OUTPUT_DIRECTORY ${name})
endfunction()

# One unknown opcode fails a whole module, so relaxed SIMD needs a binary of its own.
foreach(simd relaxed fixed)
  add_library(kernels-${simd} OBJECT ${KERNEL_SOURCES})
  target_link_libraries(kernels-${simd} PRIVATE settings)
  target_compile_options(kernels-${simd} PRIVATE -O3 $<$<STREQUAL:${simd},relaxed>:-mrelaxed-simd>)
  target_precompile_headers(kernels-${simd} PRIVATE ${COMMON_HEADERS})

  add_binary(${simd} ${simd})
  target_link_options(lanewise-${simd} PRIVATE -sINITIAL_HEAP=2MB
    -sINCOMING_MODULE_JS_API=instantiateWasm -sEXPORTED_RUNTIME_METHODS=HEAPU8,HEAPF64)

  # So does shared memory. The loader also starts the workers, and hands them to `PThread`.
  add_binary(${simd}-threads ${simd})
  target_link_libraries(lanewise-${simd}-threads PRIVATE thread-bindings)
  target_link_options(lanewise-${simd}-threads PRIVATE
    -pthread -Wno-pthreads-mem-growth -sINITIAL_MEMORY=4MB -sDEFAULT_PTHREAD_STACK_SIZE=256KB
    -sINCOMING_MODULE_JS_API=instantiateWasm,wasmMemory -sEXPORTED_RUNTIME_METHODS=PThread)

  add_executable(kernel-tests-${simd} EXCLUDE_FROM_ALL)
  target_link_libraries(kernel-tests-${simd} PRIVATE core core-tests kernels-${simd})
  target_link_options(kernel-tests-${simd} PRIVATE -O1 -sENVIRONMENT=node -sEXIT_RUNTIME)
  set_target_properties(kernel-tests-${simd} PROPERTIES SUFFIX .cjs)
  add_dependencies(kernel-tests kernel-tests-${simd})
endforeach()

# Binaryen runs once, after an -O1 link: Emscripten's own -O3 takes three times as long for no gain.
# Its inlining is held down, because V8 optimises a hot loop only when its function is called again.
set(DIST ${PROJECT_SOURCE_DIR}/dist)
set(GLUE ${PROJECT_SOURCE_DIR}/web/generated)
set(FEATURES simd relaxed-simd exception-handling threads bulk-memory sign-ext multivalue
             nontrapping-float-to-int mutable-globals reference-types)
list(TRANSFORM FEATURES PREPEND --enable-)
set(WASM_OPT $ENV{EM_BINARYEN_ROOT}/bin/wasm-opt ${FEATURES})
set(SHRINK --strip-producers --low-memory-unused --zero-filled-memory -Os
           --one-caller-inline-max-function-size=30)
set(ORDER_FUNCTIONS ${PROJECT_SOURCE_DIR}/scripts/order-functions.ts)

function(package_binaries suffix)
  foreach(name relaxed${suffix} fixed${suffix})
    set(packaged ${DIST}/lanewise-${name}.wasm)
    set(package ${CMAKE_COMMAND} -E copy ${name}/core.wasm ${packaged})
    if(LANEWISE_SHRINK)
      set(package ${WASM_OPT} ${SHRINK} ${name}/core.wasm -o ${name}/shrunk.wasm
          COMMAND ${LANEWISE_TOOLCHAIN}/bin/node ${ORDER_FUNCTIONS} ${name}/shrunk.wasm
          COMMAND ${WASM_OPT} --reorder-functions-by-name ${name}/shrunk.wasm -o ${packaged})
    endif()
    add_custom_command(OUTPUT ${packaged} DEPENDS lanewise-${name} ${ORDER_FUNCTIONS}
      COMMAND ${CMAKE_COMMAND} -E make_directory ${DIST}
      COMMAND ${package})
    list(APPEND binaries ${packaged})
  endforeach()
  # Two binaries that differ only inside their kernels share one copy of the glue.
  add_custom_target(package-files${suffix} ALL DEPENDS ${binaries}
    COMMAND ${CMAKE_COMMAND} -E compare_files relaxed${suffix}/core.js fixed${suffix}/core.js
    COMMAND ${CMAKE_COMMAND} -E make_directory ${GLUE}
    COMMAND ${CMAKE_COMMAND} -E copy fixed${suffix}/core.js ${GLUE}/core${suffix}.cjs)
endfunction()

package_binaries("")
if(LANEWISE_THREADS)
  package_binaries(-threads)
else()
  # Stale ones would be loaded by default.
  file(REMOVE ${GLUE}/core-threads.cjs ${DIST}/lanewise-threads.js
       ${DIST}/lanewise-relaxed-threads.wasm ${DIST}/lanewise-fixed-threads.wasm)
endif()

add_subdirectory(bench)
add_subdirectory(bench/eager)
add_subdirectory(tests/hostile)
