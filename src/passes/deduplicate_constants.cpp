#include <unordered_map>

#include "passes/passes.h"
#include "tensor/compare.h"

namespace lanewise::passes {

void deduplicateConstants(Graph& graph) {
  std::unordered_multimap<uint64_t, Value*> byHash;
  // So that a constant is hashed once, however many nodes use it.
  std::unordered_map<const Value*, Value*> firstEqual;

  const auto findFirstEqual = [&](Value* constant) {
    const Tensor tensor = constant->info.tensor();
    const uint64_t hash = bitwiseHash(tensor);
    for (auto [entry, end] = byHash.equal_range(hash); entry != end; ++entry) {
      if (equals(tensor, entry->second->info.tensor(), Equality::Bitwise)) return entry->second;
    }
    byHash.emplace(hash, constant);
    return constant;
  };
  graph.rewrite([&](Node& node) {
    for (size_t index = 0; index < node.inputs.size(); ++index) {
      Value* input = node.inputs[index];
      if (!input || !input->isConstant()) continue;
      Value*& first = firstEqual[input];
      if (!first) first = findFirstEqual(input);
      if (first != input) graph.replaceInput(node, index, first);
    }
    return Values();
  });
}

}  // namespace lanewise::passes
