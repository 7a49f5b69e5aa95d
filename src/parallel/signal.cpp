#include "parallel/signal.h"

#include <emscripten/emscripten.h>
#include <emscripten/threading.h>

#include <limits>

namespace lanewise::parallel {

double nowInMicroseconds() { return 1000 * emscripten_get_now(); }

void Signal::add(int32_t change) {
  value_ += change;
  if (hasSleepers()) emscripten_futex_wake(&value_, std::numeric_limits<int>::max());
}

void Signal::waitWhile(uint32_t seen) {
  // Longer than most gaps between the shared stages of a run, since waking takes about 50.
  constexpr double kSpinMicroseconds = 300;
  constexpr int kLooksPerClockRead = 1000;
  const double deadline = nowInMicroseconds() + kSpinMicroseconds;
  while (nowInMicroseconds() < deadline) {
    for (int look = 0; look < kLooksPerClockRead; ++look) {
      if (value_ != seen) return;
    }
  }
  ++sleepers_;
  while (value_ == seen) {
    emscripten_futex_wait(&value_, seen, std::numeric_limits<double>::infinity());
  }
  --sleepers_;
}

}  // namespace lanewise::parallel
