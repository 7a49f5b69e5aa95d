#pragma once

#include <schema_generated.h>

#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/error.h"
#include "base/load_budget.h"
#include "formats/byte_source.h"

namespace lanewise::tflite {

// A missing vector is an empty one. Any number of tables may share one vector, so each reading
// counts against the budget.

size_t countOf(const auto* list) { return list ? list->size() : 0; }

std::vector<int64_t> toIntegers(const auto* list) {
  LoadBudget::spend(uint64_t{sizeof(int64_t)} * countOf(list));
  return list ? std::vector<int64_t>(list->begin(), list->end()) : std::vector<int64_t>();
}

template <class Table>
std::vector<const Table*> itemsOf(const flatbuffers::Vector<flatbuffers::Offset<Table>>* list) {
  LoadBudget::spend(uint64_t{sizeof(int64_t)} * countOf(list));
  std::vector<const Table*> items(countOf(list));
  for (size_t at = 0; at < items.size(); ++at) items[at] = list->Get(at);
  return items;
}

/// The verifier checks offsets, but not the indices that the schema gives meaning to.
const auto& itemAt(const auto* list, int64_t index, std::string_view what) {
  return *list->Get(checkedIndex(index, countOf(list), what));
}

struct NamedTensor {
  std::string name;
  int64_t index;
};

/// A signature: a subgraph, and names for its inputs and outputs.
struct Entrance {
  std::string key;
  int64_t subgraph = 0;
  std::vector<NamedTensor> inputs;
  std::vector<NamedTensor> outputs;
};

/// A verified file. Its subgraphs are in the heap, and its weights stay in the source.
class ModelFile {
 public:
  explicit ModelFile(const ByteSource& source);

  /// Never empty: a file without any has one for its first subgraph, with the tensors' names.
  const std::vector<Entrance>& signatures() const { return signatures_; }
  const std::vector<const schema::SubGraph*>& subgraphs() const { return subgraphs_; }
  const schema::SubGraph& subgraph(int64_t index) const {
    return *subgraphs_[checkedIndex(index, subgraphs_.size(), "subgraph")];
  }
  /// As in `CONV_2D`, or the name of a custom operator.
  const std::string& typeOf(const schema::Operator& op) const {
    return types_[checkedIndex(op.opcode_index(), types_.size(), "operator code")];
  }
  size_t bufferCount() const { return buffers_.size(); }
  /// Where in `source` the tensor's data lies.
  Range bytesOf(const schema::Tensor& tensor) const {
    return buffers_[checkedIndex(tensor.buffer(), buffers_.size(), "buffer")];
  }

  const ByteSource& source;

 private:
  /// Reads all but the subgraphs, and returns the offsets of those.
  std::vector<size_t> readIndex();

  std::vector<Entrance> signatures_;
  std::vector<std::string> types_;
  std::vector<Range> buffers_;
  Buffer structure_;
  std::vector<const schema::SubGraph*> subgraphs_;
};

}  // namespace lanewise::tflite
