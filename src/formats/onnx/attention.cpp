#include "formats/onnx/attention.h"

#include <cmath>

namespace lanewise::onnx {

Term splitHeads(Term x, ops::Entry heads) {
  return x.ofRank(3)
      .reshape({x.shape(0, 2), heads, x.dim(2) / x.list({heads})})
      .transpose({0, 2, 1, 3});
}

Term mergeHeads(Term x) {
  return x.transpose({0, 2, 1, 3}).reshape({x.dim(0), x.dim(2), x.dim(1) * x.dim(3)});
}

Term afterPast(Value* past, Term current) {
  return past ? current.with(past).concat(current, 2) : current;
}

Term writeToCache(Term cache, Term update, Term places, int64_t axis) {
  const Term between = cache.shape(1, axis).product();
  const auto asRows = [&](Term x) {
    return x.reshape({x.dim(0) * between, x.dim(axis), x.shape(axis + 1).product()});
  };
  const Term rows = asRows(update);
  const Term along = places.unsqueeze({1}).expand({cache.dim(0), between, 1});
  const Term coordinates = rows.indicesAlong(0)
                               .expand({rows.shape(0, 2), 1})
                               .concat(along.reshape({rows.shape(0, 2), 1}), 2);
  return asRows(cache).scatter(coordinates, rows, {}).reshape({cache.shape()});
}

Term rotate(Term x, Term cosines, Term sines, bool interleaved) {
  const Term wide = x.widened();
  const Term half = cosines.dim(-1);
  const Term turned = half * 2;
  const Term first = interleaved ? wide.slice(-1, 0, turned, 2) : wide.slice(-1, 0, half);
  const Term second = interleaved ? wide.slice(-1, 1, turned, 2) : wide.slice(-1, half, turned);
  const Term real = first * cosines.widened() - second * sines.widened();
  const Term imaginary = first * sines.widened() + second * cosines.widened();

  Values parts{real, imaginary};
  if (interleaved) {
    const Term pairs = real.unsqueeze({-1}).concat(imaginary.unsqueeze({-1}), -1);
    parts = {pairs.reshape({real.shape(0, -1), turned})};
  }
  const Term rest = wide.slice(-1, turned);
  if (!rest.info().ranked || rest.info().dims.back() != 0) parts.push_back(rest);
  return x.with(parts.size() == 1 ? parts[0] : x.builder().concat(parts, -1)).cast(x.dtype());
}

Term checkedAngles(const NodeContext& node, Term table) {
  const int64_t turned = node.integer("rotary_embedding_dim", 0);
  return turned > 0 ? table.reshape({table.shape(0, -1), turned / 2}) : table;
}

Term scaleOf(const NodeContext& node, Term keys) {
  const double scale = node.real("scale", 0);
  if (scale != 0) return keys.like(scale);
  return keys.dim(-1).reshape({}).cast(keys.dtype()).apply(Function::Rsqrt);
}

Attention::Attention(Term queries, Term keys, Term values)
    : queries_(queries.ofRank(4).widened()),
      keys_(keys.ofRank(4).widened()),
      values_(values.ofRank(4).widened()),
      sharesHeads_(!queries.info().ranked || !keys.info().ranked ||
                   queries.info().dims[1] != keys.info().dims[1]) {}

void Attention::addBias(Term bias) { bias_ = bias_ ? bias_->plus(bias) : bias.cast(keys_.dtype()); }

void Attention::hideUnless(Term visible, double penalty) {
  addBias(visible.select(keys_.like(0), penalty));
}

void Attention::makeCausal(Value* past) {
  hideUnless(keyPositions() <= queryPositions(past ? keys_.with(past).dim(2) : keys_.list({0})));
}

Term Attention::grouped(Term x) const {
  if (!sharesHeads_) return x;
  return x.reshape({x.dim(0), keys_.dim(1), queries_.dim(1) / keys_.dim(1), x.dim(2), x.dim(3)});
}

Term Attention::ungrouped(Term x) const {
  return sharesHeads_ ? x.reshape({queries_.shape(0, 3), x.dim(-1)}) : x;
}

Term Attention::groupedBias(Term bias) const {
  if (!sharesHeads_ || bias.rank() < 3) return bias;
  if (bias.info().dims[bias.rank() - 3] == 1) return bias.unsqueeze({-3});
  return grouped(bias.expand({1, queries_.dim(1), 1, 1}));
}

Attention::Result Attention::compute(const NodeContext& node) const {
  const auto shared = [&](Term x) { return sharesHeads_ ? x.unsqueeze({2}) : x; };
  std::vector<Term> stages;
  const auto stage = [&](Term scores) {
    stages.push_back(ungrouped(scores));
    return scores;
  };
  const auto edited = [&](const std::function<Term(Term)>& edit, Term scores) {
    return edit ? grouped(edit(ungrouped(scores))) : scores;
  };

  const Term keys = shared(keys_);
  Term scores = stage(grouped(queries_).matMul(keys.moveAxis(-1, -2)) * scaleOf(node, keys_));
  const double cap = node.real("softcap", 0);
  scores = stage(cap > 0 ? (scores / cap).apply(Function::Tanh) * cap : scores);
  scores = stage(bias_ ? scores + groupedBias(*bias_) : scores);
  const Term weights = edited(editWeights, stage(edited(editScores, scores).softmax()));
  return {ungrouped(weights.matMul(shared(values_))), stages};
}

}  // namespace lanewise::onnx
