#pragma once

#include "ops/term.h"

// Operators that both formats have, and that are compositions of core ones.
namespace lanewise {

using ops::Term;

/// Inserts an axis of length `depth`, which is `on` at each index and `off` elsewhere. An index
/// outside the axis gives only `off`.
Term oneHot(Term indices, Term depth, Term on, Term off, int64_t axis);

struct LocalResponse {
  /// How many neighbours on each side are summed.
  int64_t before;
  int64_t after;
  double bias;
  double alpha;
  double beta;
};

/// x / (bias + alpha * (sum of the neighbours' squares along `axis`)) ^ beta.
Term localResponseNormalize(Term x, int64_t axis, const LocalResponse& response);

/// Reverses the first `lengths[b]` elements along `timeAxis`, for each `b` along `batchAxis`.
Term reverseSequences(Term x, Term lengths, int64_t batchAxis, int64_t timeAxis);

struct Distinct {
  Term values;
  // These are int64 lists.
  /// Where each value first appears.
  Term first;
  /// Which value each slice of the input is.
  Term inverse;
  Term counts;
};

/// The distinct slices along `axis`, in ascending order or in that of their first appearance.
Distinct unique(Term x, int64_t axis, bool sorted);

}  // namespace lanewise
