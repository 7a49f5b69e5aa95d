#include <bit>
#include <string_view>
#include <unordered_map>

#include "passes/passes.h"
#include "tensor/compare.h"

namespace lanewise::passes {
namespace {

class Originals {
 public:
  explicit Originals(size_t most) : table_(std::bit_ceil(most + most / 4 + 1)) {}

  /// The first constant that was equal to this one, which may be itself.
  Value* of(Value* constant) {
    // Most weights differ from all others in their first bytes, which spares reading the rest.
    constexpr size_t kOpeningBytes = 1024;
    const TensorInfo& info = constant->info;
    if (info.bytes() > kOpeningBytes && info.dtype != DType::String) {
      const std::string_view opening(reinterpret_cast<const char*>(info.data), kOpeningBytes);
      const auto [entry, isNew] =
          unhashed_.try_emplace(std::hash<std::string_view>()(opening), constant);
      if (isNew) return constant;
      if (entry->second) findOrAdd(std::exchange(entry->second, nullptr));
    }
    return findOrAdd(constant);
  }

 private:
  struct Entry {
    size_t hash;
    Value* constant;
  };

  Value* findOrAdd(Value* constant) {
    const Tensor tensor = constant->info.tensor();
    const auto hash = static_cast<size_t>(bitwiseHash(tensor));
    for (size_t index = hash;; ++index) {
      Entry& entry = table_[index & (table_.size() - 1)];
      if (!entry.constant) return (entry = {hash, constant}).constant;
      if (entry.hash == hash && equals(tensor, entry.constant->info.tensor(), Equality::Bitwise)) {
        return entry.constant;
      }
    }
  }

  /// Open addressing: a map's scattered nodes would cost more cache misses the more there are.
  std::vector<Entry> table_;
  /// By the hash of its opening, the only constant with that opening so far.
  std::unordered_map<size_t, Value*> unhashed_;
};

}  // namespace

void deduplicateConstants(Graph& graph) {
  Originals originals(graph.valueCount());
  // So that a constant is hashed once, however many nodes use it.
  Values known(graph.valueCount());
  const auto originalOf = [&](Value* constant) {
    Value*& original = known[constant->index];
    if (!original) original = originals.of(constant);
    return original;
  };
  graph.rewrite([&](Node& node) {
    for (size_t index = 0; index < node.inputs.size(); ++index) {
      Value* input = node.inputs[index];
      if (!input || !input->isConstant()) continue;
      if (Value* original = originalOf(input); original != input) {
        graph.replaceInput(node, index, original);
      }
    }
    return Values();
  });
}

}  // namespace lanewise::passes
