// Prints the milliseconds that deduplicating 10,000 constants takes, and then 100,000.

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

/// Both sizes make `kTotal` constants first, so that the smaller does not find its own in cache.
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
  double few = std::numeric_limits<double>::infinity();
  double many = few;
  for (int round = 0; round < lanewise::kRounds; ++round) {
    few = std::min(few, lanewise::millisecondsFor(10'000));
    many = std::min(many, lanewise::millisecondsFor(100'000));
  }
  std::printf("[%f, %f]\n", few, many);
}
