#pragma once

#include <atomic>
#include <cstdint>

namespace lanewise::parallel {

/// Shared memory comes with a clock of 5 to 20 microseconds a tick, or better.
double nowInMicroseconds();

/// A number that threads can wait on. Unlike `std::atomic::wait`, which polls under Emscripten,
/// it lets them sleep until it changes.
class alignas(64) Signal {
 public:
  uint32_t value() const { return value_; }
  bool hasSleepers() const { return sleepers_ > 0; }
  /// Wraps around, and wakes all who wait.
  void add(int32_t change);
  /// Spins for a moment and then sleeps. A page's main thread cannot sleep, and spins on.
  void waitWhile(uint32_t seen);

 private:
  std::atomic<uint32_t> value_ = 0;
  std::atomic<uint32_t> sleepers_ = 0;
};

}  // namespace lanewise::parallel
