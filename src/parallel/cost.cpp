#include "parallel/cost.h"

#include "parallel/pool.h"

namespace lanewise::parallel {

bool Cost::isWorthSharing() const {
  // Below this, moving the data between cores costs what a second core saves.
  constexpr float kLeastMicroseconds = 5;
  constexpr float kLeastToWakeFor = 20;
  return microseconds_ < 0 || microseconds_ >= kLeastToWakeFor ||
         (microseconds_ >= kLeastMicroseconds && helpersAreAwake());
}

size_t Cost::grain(size_t units) const {
  constexpr float kPieceMicroseconds = 2;
  constexpr float kPiecesAtFirst = 64;
  const float pieces = microseconds_ < 0 ? kPiecesAtFirst : microseconds_ / kPieceMicroseconds;
  return 1 + static_cast<size_t>(units / pieces);
}

void Cost::record(double microseconds) {
  // An average, because the clock is coarse and a thread can be interrupted.
  const auto latest = static_cast<float>(microseconds);
  microseconds_ = microseconds_ < 0 ? latest : (microseconds_ + latest) / 2;
}

}  // namespace lanewise::parallel
