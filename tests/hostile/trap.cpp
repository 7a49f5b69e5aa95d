// A program that has a helper thread trap, which no input is known to do. It prints what the caller
// is told, and then the result of a further job that needs that helper.

#include <emscripten/val.h>

#include <atomic>
#include <cstdio>
#include <thread>

#include "base/error.h"
#include "parallel/pool.h"

namespace lanewise {
namespace {

/// Runs a job in which the caller waits for the helper to take a unit, and the helper calls `act`.
void runOnHelper(const auto& act) {
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> hasJoined = false;
  const auto run = [&](Range /*units*/, std::byte* /*workspace*/) {
    if (std::this_thread::get_id() != caller && !hasJoined.exchange(true)) act();
    while (!hasJoined) std::this_thread::yield();
  };
  parallel::Cost cost;
  parallel::run({.units = 100, .run = run}, cost);
}

}  // namespace
}  // namespace lanewise

int main() {
  using namespace lanewise;
  emscripten::val::module_property("startHelper")();
  parallel::resize(2);
  try {
    runOnHelper([] { __builtin_trap(); });
  } catch (const Error& error) {
    std::puts(join({nameOf(error.code()), ": ", error.message()}).c_str());
  }
  bool hasWorked = false;
  runOnHelper([&] { hasWorked = true; });
  std::puts(hasWorked ? "the helper works again" : "the helper is gone");
}
