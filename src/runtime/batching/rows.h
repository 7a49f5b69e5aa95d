#pragma once

#include <optional>

#include "graph/tensor_info.h"

// The terms of the proof. It compares two runs of a graph: one on a single row, and one on many.
namespace lanewise::batching {

/// Where the rows lie in a tensor of the run on many. Along `axis`, they take turns of `run`.
struct RowLayout {
  size_t axis = 0;
  size_t run = 1;
};

/// What is proved of one value. With neither `rows` nor `isSame`, it follows from the count of rows
/// in some other way, as a shape or a range of row numbers does, and both infos have its data.
struct Fact {
  /// These have data if it follows from shapes and shared inputs.
  TensorInfo one;
  TensorInfo many;
  /// Set if each row's part of `many` is what `one` would be for that row.
  std::optional<RowLayout> rows;
  /// Both runs have the same value.
  bool isSame = false;
  /// It comes from the range of a request's values, so it is the same only within a request.
  bool isPerRequest = false;
};

inline bool isPerRequest(const Fact* fact) { return fact && fact->isPerRequest; }

/// The layout with one turn for each row, if `many` is `count` times as long as `one` on one axis.
std::optional<RowLayout> stackedLayout(const Fact& fact, size_t count);

/// How many adjacent elements belong to one row.
size_t turnSize(const Fact& fact, RowLayout layout);

/// Calls `visit(inMany, inOne, row)` with the first element of each turn.
void forEachTurn(const Fact& fact, RowLayout layout, size_t count, const auto& visit) {
  const size_t size = turnSize(fact, layout);
  const size_t total = fact.one.size();
  for (size_t first = 0; first < total; first += size) {
    for (size_t row = 0; row < count; ++row) visit(first * count + row * size, first, row);
  }
}

/// Sets what can be seen by comparing the data of both runs.
void compareData(Fact& fact, size_t count);

}  // namespace lanewise::batching
