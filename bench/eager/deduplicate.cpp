// Prints the milliseconds that deduplicating 1,000 constants takes, then 10,000 and 100,000.

#include <chrono>
#include <cstdio>
#include <deque>
#include <limits>

#include "ops/builder.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

constexpr size_t kTotal = 100'000;
constexpr int kRounds = 8;

/// One Concat of an input and `count` constants of one shape, which are equal in pairs.
void fill(Graph& graph, size_t count) {
  Values parts{graph.addInput({.name = "x"}, DType::Int64)};
  for (size_t index = 0; index < count; ++index) {
    parts.push_back(
        graph.constant(Tensor::vectorOf(std::array<int64_t, 2>{0, index % (count / 2)})));
  }
  graph.addOutput({.name = "y", .value = ops::Builder(graph).concat(parts, 0)});
}

/// Every size makes `kTotal` constants first, so that each starts with a cold cache. But a small
/// graph stays there once it is read, and the pass reads a constant again when its twin comes.
double millisecondsFor(size_t count) {
  std::deque<Graph> graphs(kTotal / count);
  for (Graph& graph : graphs) fill(graph, count);
  const auto start = std::chrono::steady_clock::now();
  for (Graph& graph : graphs) passes::deduplicateConstants(graph);
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  return taken.count() / static_cast<double>(graphs.size());
}

}  // namespace
}  // namespace lanewise

int main() {
  constexpr std::array<size_t, 3> kCounts{1'000, 10'000, 100'000};
  std::array<double, kCounts.size()> best{};
  best.fill(std::numeric_limits<double>::infinity());
  for (int round = 0; round < lanewise::kRounds; ++round) {
    for (size_t size = 0; size < kCounts.size(); ++size) {
      best[size] = std::min(best[size], lanewise::millisecondsFor(kCounts[size]));
    }
  }
  std::printf("[%f, %f, %f]\n", best[0], best[1], best[2]);
}
