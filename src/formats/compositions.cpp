#include "formats/compositions.h"

#include "base/error.h"
#include "ops/lookup.h"
#include "ops/pool.h"
#include "ops/top_k.h"

namespace lanewise {

Term oneHot(Term indices, Term depth, Term on, Term off, int64_t axis) {
  const Term spread = indices.cast(DType::Int64).unsqueeze({axis});
  Term::Integers added;
  for (size_t after = resolveAxis(axis, spread.rank()) + 1; after < spread.rank(); ++after) {
    added.push_back(added.size() + 1);
  }
  return spread.equals(depth.cast(DType::Int64).iota().unsqueeze(added)).select(on, off);
}

Term localResponseNormalize(Term x, int64_t axis, const LocalResponse& response) {
  const auto [before, after, bias, alpha, beta] = response;
  const auto index = int64_t{resolveAxis(axis, x.rank())};
  const Term wide = x.widened();
  // The neighbours are a pooling window, with all the later axes as its channels.
  const int64_t size = before + after + 1;
  const Term means =
      wide.square()
          .reshape({x.shape(0, index).product(), x.dim(index), x.shape(index + 1).product()})
          .then(make<ops::Pool>(
              {ops::Pooling::AverageWithPadding, {size}, {.pads = {before, after}}}))
          .reshape({x.shape()});
  const Term base = means.apply(Function::Affine, alpha * static_cast<double>(size), bias);
  return (wide / base.combine(Function::Power, beta)).cast(x.dtype());
}

Term reverseSequences(Term x, Term lengths, int64_t batchAxis, int64_t timeAxis) {
  const size_t batch = resolveAxis(batchAxis, x.rank());
  if (batch == resolveAxis(timeAxis, x.rank())) {
    fail(ErrorCode::InvalidArgument, "the batch and the time cannot both be axis ", batch);
  }
  const Term time = x.indicesAlong(timeAxis);
  const Term length = lengths.cast(DType::Int64).reshape({x.indicesAlong(batchAxis).shape()});
  const Term source = (time < length).select(length - 1 - time, time);
  return x.gatherElements(source.expand({x.shape()}), timeAxis);
}

Distinct unique(Term x, int64_t axis, bool sorted) {
  const Term rows = x.moveAxis(axis, 0);
  Term inverse = rows.reshape({rows.dim(0), rows.shape(1).product()}).then(make<ops::DenseRank>());
  const Term distinct = inverse.reduce(ops::Reduction::Max, {0}).max(-1) + 1;
  const auto combined = [&](Function reduction, double start, Term updates) {
    return inverse.filled(start, {distinct}).scatter(inverse, updates, {0, reduction});
  };
  Term first = combined(Function::Minimum, kMaxSize, x.dim(axis).iota());
  Term counts = combined(Function::Add, 0, inverse.filled(1, {x.dim(axis)}));
  if (!sorted) {
    const OperatorPtr ascending = make<ops::TopK>({.largest = false});
    const Term order = first.then(ascending);
    first = first.gather(order);
    counts = counts.gather(order);
    inverse = order.then(ascending).gather(inverse);
  }
  return {x.gather(first, axis), first, inverse, counts};
}

}  // namespace lanewise
