#pragma once

#include <functional>

#include "formats/onnx/attributes.h"

// What the attention operators of all domains are made of. They become plain products and a
// softmax, which a pass fuses as it does an exporter's.
namespace lanewise::onnx {

/// From [batch, length, heads * width] to [batch, heads, length, width], and back.
Term splitHeads(Term x, ops::Entry heads);
Term mergeHeads(Term x);

/// Keys or values [batch, heads, length, width], after those of `past` unless that is null.
Term afterPast(Value* past, Term current);

/// `cache` with slice `s` of `update` along `axis` at `places[b, s]`, for each `b` of the batch.
Term writeToCache(Term cache, Term update, Term places, int64_t axis);

/// Turns pairs of the leading elements along the last axis of `x`, one pair for each of the angles.
/// A pair is neighbours if `interleaved`, and otherwise one element from each half.
Term rotate(Term x, Term cosines, Term sines, bool interleaved);

/// Checks a table of cosines or sines against the node's `rotary_embedding_dim`, if it has one.
Term checkedAngles(const NodeContext& node, Term table);

/// The node's `scale`, or else one over the root of the keys' width.
Term scaleOf(const NodeContext& node, Term keys);

class Attention {
 public:
  /// All [batch, heads, length, width]. Consecutive heads of queries may share keys and values.
  Attention(Term queries, Term keys, Term values);

  /// These three take tensors that broadcast to [batch, heads, queries, keys].
  void addBias(Term bias);
  /// Adds `penalty` to the scores where `visible` is false.
  void hideUnless(Term visible, double penalty = -std::numeric_limits<double>::infinity());
  Term keyPositions() const { return keys_.dim(2).iota(); }
  /// As a column, where the first query has `first` keys before its own.
  Term queryPositions(Term first) const { return queries_.indicesAlong(2) + first; }
  /// Hides the keys that come after a query. `past` holds those before the first, or is null.
  void makeCausal(Value* past);

  struct Result {
    Term output;
    /// The scores: scaled, then capped, then with the bias, then as weights.
    std::vector<Term> stages;
  };
  /// Reads the node's `scale` and `softcap`. All is computed in a wide type, and left in it.
  Result compute(const NodeContext& node) const;

  /// If set, these change the scores before the softmax and the weights after it.
  std::function<Term(Term)> editScores;
  std::function<Term(Term)> editWeights;

 private:
  /// Between [batch, heads, ...] and [batch, shared heads, sharers, ...].
  Term grouped(Term x) const;
  Term ungrouped(Term x) const;
  Term groupedBias(Term bias) const;

  Term queries_;
  Term keys_;
  Term values_;
  bool sharesHeads_;
  std::optional<Term> bias_;
};

}  // namespace lanewise::onnx
