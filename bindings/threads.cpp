// Lends threads to the pool. Only the binaries with shared memory have this file.

#include <emscripten/em_js.h>
#include <emscripten/heap.h>

#include <thread>

#include "boundary.h"
#include "parallel/pool.h"

using ThreadBody = void (*)(size_t);

// C++ cannot catch a trap, but JavaScript can.
// clang-format off
EM_JS_DEPS(threads, "$getWasmTableEntry,$stackSave,$stackRestore");
EM_JS(void, callUntilTrap, (ThreadBody body, size_t argument), {
  const stack = stackSave();
  try {
    getWasmTableEntry(body)(argument);
  } catch {
    stackRestore(stack);
  }
});
// clang-format on

namespace lanewise::bindings {
namespace {

size_t threadsStarted = 1;

/// Starts one more helper, on a worker that JavaScript has loaded for it.
void startHelper() {
  std::thread([helper = threadsStarted] {
    while (true) {
      callUntilTrap(parallel::serve, helper);
      parallel::abandonJob(helper);
    }
  }).detach();
  ++threadsStarted;
}

}  // namespace

EMSCRIPTEN_BINDINGS(threads) {
  expose<startHelper>("startHelper");
  emscripten::function("resizePool", parallel::resize);
  emscripten::constant("maxThreads", parallel::kMaxThreads);
  emscripten::constant("heapEndAddress", handleOf(emscripten_get_sbrk_ptr()));
}

}  // namespace lanewise::bindings
