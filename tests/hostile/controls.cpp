// What tests may ask of the hostile binary, beside all that the package's own can do.

#include <emscripten/bind.h>

#include <utility>

#include "host.h"

namespace lanewise::hostile {
namespace {

void setDots(bool readsSigned, uint8_t pairs) { dots = {readsSigned, Pairs{pairs}}; }

void setPoison(uint8_t byte) { heap.poison = byte; }

/// Counts from the next request, and returns how many there were since the last call.
size_t refuseRequests(size_t from, size_t to) {
  heap.refuseFrom = from;
  heap.refuseTo = to;
  return std::exchange(heap.requests, 0);
}

size_t bytesInUse() { return heap.bytesInUse; }

}  // namespace

EMSCRIPTEN_BINDINGS(hostile) {
  emscripten::function("setDots", setDots);
  emscripten::function("setPoison", setPoison);
  emscripten::function("refuseRequests", refuseRequests);
  emscripten::function("bytesInUse", bytesInUse);
}

}  // namespace lanewise::hostile
