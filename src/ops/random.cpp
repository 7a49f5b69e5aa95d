#include "ops/random.h"

#include <chrono>

namespace lanewise::ops {
namespace {

/// Number `position` of the SplitMix64 stream, which needs no earlier one.
uint64_t bitsAt(uint64_t position) {
  uint64_t bits = position * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31U);
}

uint64_t freshSeed() {
  static uint64_t last = std::chrono::system_clock::now().time_since_epoch().count();
  return ++last;
}

}  // namespace

Random::Random(std::optional<uint64_t> seed) : position_(bitsAt(seed ? *seed : freshSeed())) {}

void Random::infer(Inputs inputs, Outputs outputs) const {
  if (const auto dims = inputs[0].elementsAsDims()) outputs[0].setDims(*dims);
}

void Random::prepare(Planner& plan) const {
  const size_t count = plan.outputs[0].size();
  plan.add(count, [this](const Frame& frame, Range range) {
    auto* output = frame.at<float>(Planner::output());
    for (size_t at = range.begin; at < range.end; ++at) {
      const auto odd = static_cast<uint32_t>(bitsAt(position_ + at + 1) >> 40U) | 1U;
      output[at] = static_cast<float>(odd) * 0x1p-24F;
    }
  });
  plan.add(1, [=, this](const Frame& /*frame*/, Range /*units*/) { position_ += count; });
}

}  // namespace lanewise::ops
