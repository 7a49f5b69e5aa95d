#pragma once

#include <span>
#include <vector>

#include "graph/graph.h"

// Dynamic quantisation takes its range over a whole tensor. In a batch each request needs its own,
// so the nodes that use a range run once for each row, with that of the row's request.
namespace lanewise::batching {

/// What one row gets of an input or an output.
struct Share {
  enum class Kind : uint8_t {
    Whole,
    /// Its part along `axis`, which is contiguous.
    Slice,
    /// Its item along a first axis that the tensor gains.
    Item,
  };

  Kind kind = Kind::Whole;
  size_t axis = 0;

  bool operator==(const Share&) const = default;
};

/// A node that runs row by row.
struct Division {
  const Node* node;
  std::vector<Share> inputs;
  std::vector<Share> outputs;

  bool operator==(const Division&) const = default;
};

/// A graph with the operators and weights of `source`, and these divisions, in the nodes' order. It
/// takes one more input: for each row, an int32 that is the same for the rows of one request.
Graph divideByRows(const Graph& source, std::span<const Division> divisions);

}  // namespace lanewise::batching
