#include "base/error.h"
#include "formats/onnx/attributes.h"
#include "formats/onnx/lowerings.h"
#include "formats/onnx/tensor_proto.h"
#include "ops/lookup.h"
#include "ops/nonzero.h"
#include "ops/text.h"

namespace lanewise::onnx {
namespace {

Lowered lowerStringConcat(const NodeContext& node) {
  return node[0]
      .expand({node[1].shape()})
      .then(make<ops::StringConcat>(), {node[1].expand({node[0].shape()})});
}

Lowered lowerStringSplit(const NodeContext& node) {
  const auto delimiter = stringsOf(node, "delimiter");
  const auto split = [&](bool counts) {
    return node[0].then(make<ops::StringSplit>(
        {delimiter.empty() ? "" : delimiter[0], node.integer("maxsplit", -1), counts}));
  };
  return Values{split(false), split(true)};
}

Term withoutStopWords(const NodeContext& node, Term words) {
  std::vector<std::string> stops(std::from_range, stringsOf(node, "stopwords"));
  Term compared = words;
  if (!node.flag("is_case_sensitive")) {
    const ops::ChangeCaseAttributes toLower;
    for (std::string& stop : stops) stop = ops::ChangeCase(toLower).changed(stop);
    compared = words.then(make<ops::ChangeCase>(toLower));
  }
  const Term kept = compared.then(make<ops::Lookup>(stringTensor({stops.size()}, stops)))
                        .equals(stops.size())
                        .then(make<ops::NonZero>())
                        .squeeze({0});
  // Where no word is left, the result is one empty string.
  const Term blank = node.term(node.graph.constant(stringTensor({1}, std::array{std::string()})));
  return words.gather(kept).concat(blank, 0).slice(0, 0, kept.dim(0).max(1));
}

Lowered lowerStringNormalizer(const NodeContext& node) {
  Term words = node[0].reshape({node[0].dim(-1)});
  if (!stringsOf(node, "stopwords").empty()) words = withoutStopWords(node, words);
  const size_t action = node.choiceIndex("case_change_action", {"NONE", "LOWER", "UPPER"});
  if (action > 0) words = words.then(make<ops::ChangeCase>({.toUpper = action == 2}));
  return words.reshape({node[0].shape(0, -1), words.dim(0)});
}

/// For each place in rows of tokens, the gram of `length` tokens that starts there and takes every
/// `step`th. Tokens past the end are -1, so such a gram matches nothing.
Term gramsOf(Term tokens, size_t length, Term steps) {
  const Term places = tokens.indicesAlong(1).unsqueeze({1, 2}) +
                      steps.unsqueeze({1}) * tokens.list({length}).iota();
  return tokens.pad(1, 0, 1, -1).gather(places.min(tokens.dim(1)), 1);
}

Lowered lowerTfIdfVectorizer(const NodeContext& node) {
  const Tensor pool = constantOf(node, {"pool_strings", "pool_int64s"}).info().tensor();
  const auto vocabulary = std::make_shared<ops::Lookup>(pool);
  const Term x = pool.dtype() == DType::String ? node[0] : node[0].cast(DType::Int64);
  const Term tokens = x.then(vocabulary).reshape({x.shape(0, -1).product(), x.dim(-1)});
  const Term batch = tokens.dim(0);

  const Integers slots = integersOf(node, "ngram_indexes");
  const size_t width = slots.empty() ? 0 : toSize(std::ranges::max(slots)) + 1;
  Integers starts = integersOf(node, "ngram_counts");
  starts.push_back(pool.size());
  // A spare column counts the grams that are not in the pool.
  Term counts = node.term(node.graph.scalar(0, DType::Float32)).expand({batch, width + 1});
  for (size_t length = 1, firstGram = 0; length < starts.size(); ++length) {
    const Range section{toSize(starts[length - 1]), toSize(starts[length])};
    const size_t grams = section.size() / length;
    if (section.begin > section.end || section.end > pool.size() ||
        firstGram + grams > slots.size()) {
      fail(ErrorCode::InvalidModel, "ngram_counts and ngram_indexes do not fit the pool");
    }
    Integers columns(std::from_range, std::span(slots).subspan(firstGram, grams));
    columns.push_back(width);
    firstGram += grams;
    if (std::cmp_less(length, node.integer("min_gram_length")) ||
        std::cmp_greater(length, node.integer("max_gram_length"))) {
      continue;
    }
    const Tensor keys(DType::Int64, {grams, length});
    for (size_t at = 0; at < keys.size(); ++at) {
      keys.elements<int64_t>()[at] = vocabulary->find(pool.bytes().data(), section.begin + at);
    }
    const Term skips = x.list({length == 1 ? 0 : node.integer("max_skip_count")}).min(x.dim(-1));
    const Term found =
        gramsOf(tokens, length, (skips + 1).iota() + 1).then(make<ops::Lookup>(keys));
    const Term hits =
        node.term(node.integers(columns)).gather(found.reshape({batch, found.shape(1).product()}));
    counts = counts.scatter(hits, counts.filled(1, {hits.shape()}), {1, Function::Add});
  }

  counts = counts.slice(1, 0, -1);
  const size_t mode = node.choiceIndex("mode", {"TF", "IDF", "TFIDF"});
  if (mode == 1) counts = counts.min(1);
  if (mode > 0 && !floatsOf(node, "weights").empty()) {
    const Term weights = constantOf(node, {"weights"});
    counts =
        counts * weights.filled(1, {width}).scatter(node.term(node.integers(slots)), weights, {0});
  }
  return counts.reshape({x.shape(0, -1), width});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"StringConcat", lowerStringConcat},
    {"StringNormalizer", lowerStringNormalizer},
    {"StringSplit", lowerStringSplit},
    {"TfIdfVectorizer", lowerTfIdfVectorizer},
});

}  // namespace

std::span<const Lowering> textLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
