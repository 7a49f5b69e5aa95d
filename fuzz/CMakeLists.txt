# The core as a native program, under sanitisers. `npm run fuzz` configures this.
cmake_minimum_required(VERSION 3.28)
project(lanewise-fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH ROOT)
set(GENERATED ${PROJECT_BINARY_DIR}/generated)

file(MAKE_DIRECTORY ${GENERATED})
foreach(library flatbuffers xxhash.h)
  file(CREATE_LINK ${LANEWISE_TOOLCHAIN}/include/${library} ${GENERATED}/${library} SYMBOLIC)
endforeach()

add_custom_command(
  OUTPUT ${GENERATED}/schema_generated.h
  COMMAND ${LANEWISE_TOOLCHAIN}/bin/flatc --cpp --scoped-enums --no-warnings -o ${GENERATED}
          ${ROOT}/src/formats/tflite/schema.fbs
  DEPENDS ${ROOT}/src/formats/tflite/schema.fbs)

# The checks that are left out double the time to compile. The address sanitiser finds the same
# bad pointers when they are used, and wasm allows any alignment.
set(SANITIZERS -fsanitize=address,undefined -fno-sanitize-recover=all
    -fno-sanitize=null,alignment,object-size,pointer-overflow,nonnull-attribute,function,vptr)

include_directories(${ROOT}/src ${PROJECT_SOURCE_DIR})
include_directories(SYSTEM stand-ins ${GENERATED} ${ROOT}/node_modules/protozero/include)
add_compile_definitions(_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_FAST)
# -Wno-c++11-narrowing: in wasm, every size_t fits an int64_t.
add_compile_options(-stdlib=libc++ -O1 -gline-tables-only -msse4.2 -fwrapv -fno-math-errno
  -Wno-c++11-narrowing ${SANITIZERS} -fsanitize-address-use-after-return=never)
add_link_options(-stdlib=libc++ -fuse-ld=lld ${SANITIZERS} -fsanitize=fuzzer
  -fprofile-instr-generate LINKER:--wrap=malloc,--wrap=_Znwm)

file(GLOB_RECURSE CORE_SOURCES CONFIGURE_DEPENDS ${ROOT}/src/*.cpp)
add_library(core OBJECT ${CORE_SOURCES} ${GENERATED}/schema_generated.h harness.cpp mutate.cpp)
target_precompile_headers(core PRIVATE <algorithm> <array> <cmath> <deque> <functional> <list> <map>
  <memory> <optional> <ranges> <set> <span> <string> <unordered_map> <vector> <wasm_simd128.h>)

# The kernels' branches depend on sizes alone, so they would slow the search without steering it.
list(FILTER CORE_SOURCES EXCLUDE REGEX "/src/kernels/")
set_property(SOURCE ${CORE_SOURCES} APPEND PROPERTY
  COMPILE_OPTIONS -fsanitize-coverage=inline-8bit-counters,pc-table)
list(FILTER CORE_SOURCES INCLUDE REGEX "/src/formats/")
set_property(SOURCE ${CORE_SOURCES} APPEND PROPERTY
  COMPILE_OPTIONS -fprofile-instr-generate -fcoverage-mapping)

foreach(name onnx tflite run)
  add_executable(${name} targets/${name}.cpp)
  # libFuzzer itself is built on the other standard library.
  target_link_libraries(${name} PRIVATE core c++ c++abi -l:libstdc++.so.6)
  target_precompile_headers(${name} REUSE_FROM core)
endforeach()
