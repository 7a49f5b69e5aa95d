#include "runtime/run.h"

#include <chrono>
#include <cmath>

namespace lanewise {

void Run::start(bool profiling) {
  profiling_ = profiling;
  profile_.clear();
  rows_.clear();
}

void Run::allow(double milliseconds) {
  // Reading the clock is a call out of wasm, so a plain run does without.
  isTimed_ = profiling_ || std::isfinite(milliseconds);
  tick();
  deadline_ = now_ + milliseconds;
}

double Run::tick() {
  if (!isTimed_) return 0;
  const auto sinceEpoch = std::chrono::steady_clock::now().time_since_epoch();
  const double before = now_;
  now_ = std::chrono::duration<double, std::milli>(sinceEpoch).count();
  return now_ - before;
}

void Run::record(const StepProfile& step) {
  const auto [row, isNew] = rows_.try_emplace(step.node, profile_.size());
  if (isNew) return profile_.push_back(step);
  profile_[row->second].milliseconds += step.milliseconds;
  profile_[row->second].flops += step.flops;
}

std::byte* Run::scratch(size_t bytes) {
  if (scratch_.size() < bytes) {
    scratch_ = {};
    scratch_ = Buffer(bytes);
  }
  return scratch_.data();
}

}  // namespace lanewise
