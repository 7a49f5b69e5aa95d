#include "base/error.h"
#include "formats/onnx/attention.h"
#include "formats/onnx/lowerings.h"
#include "ops/split.h"

// The attention operators that ONNX Runtime's transformer tools put in models.
namespace lanewise::onnx {
namespace {

void refuseFlag(const NodeContext& node, std::string_view name) {
  if (node.integer(name, 0) > 0) fail(ErrorCode::Unsupported, name, " is not supported");
}

/// A mask of ones and zeros, or for each sequence where its keys end and perhaps where they start.
void hidePadding(const NodeContext& node, Attention& attention, Term mask) {
  const double penalty = node.real("mask_filter_value", -10000);
  if (mask.rank() > 3) fail(ErrorCode::Unsupported, "a mask of ", mask.info(), " is not supported");
  if (mask.rank() > 1) {
    const Term visible = (mask > 0).unsqueeze(mask.rank() == 2 ? Integers{1, 2} : Integers{1});
    return attention.hideUnless(visible, penalty);
  }
  const Term batch = node[0].dim(0);
  const Term bounds = mask.cast(DType::Int64)
                          .pad(0, 0, (batch * 2 - mask.dim(0)).max(0))
                          .reshape({2, batch, 1, 1, 1});
  const Term key = attention.keyPositions();
  attention.hideUnless((key < bounds.at(0, 0)) & (key >= bounds.at(0, 1)), penalty);
}

/// What Attention and MultiHeadAttention do alike, once they have their heads.
Term attend(const NodeContext& node, Attention attention, Value* mask, Value* pastKeys) {
  if (mask) hidePadding(node, attention, node.term(mask));
  if (node.optionalInput(5)) attention.addBias(node[5]);
  if (node.flag("unidirectional")) attention.makeCausal(pastKeys);
  return mergeHeads(attention.compute(node).output).cast(node[0].dtype());
}

Lowered lowerAttention(const NodeContext& node) {
  refuseFlag(node, "do_rotary");
  refuseFlag(node, "past_present_share_buffer");
  const auto sizes = node.list("qkv_hidden_sizes");
  const auto thirds = [&](size_t index) {
    return node.graph.add(make<ops::Split>({.axis = -1}),
                          {node.input(index), sizes ? node.integers(*sizes) : nullptr}, 3);
  };
  // The weights are split, and not the product, so that nothing is copied in a run.
  const Values weights = thirds(1);
  const Values biases = node.optionalInput(2) ? thirds(2) : Values(3);
  const auto past = [&](int64_t index) -> Value* {
    return node.optionalInput(4) ? node[4].at(0, index) : node.term(nullptr);
  };
  const auto project = [&](size_t index) {
    return splitHeads(node[0].matMul(node.term(weights[index])).plus(biases[index]),
                      countOf(node, "num_heads"));
  };
  const Term keys = afterPast(past(0), project(1));
  const Term values = afterPast(past(1), project(2));
  const Term output = attend(node, {project(0), keys, values}, node.optionalInput(3), past(0));
  if (!node.wantsOutput(1)) return output;
  return Values{output, keys.unsqueeze({0}).concat(values.unsqueeze({0}), 0)};
}

Lowered lowerMultiHeadAttention(const NodeContext& node) {
  refuseInput(node, 8, "past_sequence_length");
  refuseInput(node, 9, "cache_indirection");
  if (node.wantsOutput(3)) fail(ErrorCode::Unsupported, "the output qk is not supported");
  const auto operand = [&](size_t index) {
    // Without inputs of their own, keys and values are packed with the last one that is there.
    size_t source = index;
    while (source > 0 && !node.optionalInput(source)) --source;
    Term x = node[source];
    if (x.rank() == 4) return x;
    if (x.rank() == 5) {
      x = x.at(3, index - source).reshape({x.shape(0, 2), x.dim(2) * x.dim(4)});
    }
    if (node.optionalInput(3)) {
      const Term start = index == 2 ? node[3].dim(0) - x.dim(2) : x.dim(2) * index;
      x = x + node[3].slice(0, start, start + x.dim(2));
    }
    return splitHeads(x, countOf(node, "num_heads"));
  };
  const Term keys = afterPast(node.optionalInput(6), operand(1));
  const Term values = afterPast(node.optionalInput(7), operand(2));
  return Values{
      attend(node, {operand(0), keys, values}, node.optionalInput(4), node.optionalInput(6)), keys,
      values};
}

Lowered lowerGroupQueryAttention(const NodeContext& node) {
  for (const std::string_view name : {"smooth_softmax", "qk_output", "kv_cache_bit_width"}) {
    refuseFlag(node, name);
  }
  refuseInput(node, 11, "head_sink");
  for (size_t index = 12; index < 16; ++index) refuseInput(node, index, "after head_sink");
  const int64_t heads = countOf(node, "num_heads");
  const int64_t shared = countOf(node, "kv_num_heads");
  const bool isPacked = !node.optionalInput(1);
  const Term first = splitHeads(node[0], isPacked ? heads + 2 * shared : heads);
  Term queries = isPacked ? first.slice(1, 0, heads) : first;
  Term keys = isPacked ? first.slice(1, heads, heads + shared) : splitHeads(node[1], shared);
  const Term values = isPacked ? first.slice(1, heads + shared) : splitHeads(node[2], shared);

  // Each sequence has a length of its own. Those of a first prompt may be shorter than the queries.
  const Term lengths = node[5].cast(DType::Int64).reshape({-1, 1}) + 1;
  const Term places = (lengths - first.dim(2)).max(0) + first.dim(2).iota();
  if (node.flag("do_rotary")) {
    const Term positions = node.optionalInput(9) ? node[9] : places;
    const Term cosines = node[7].gather(positions).unsqueeze({1});
    const Term sines = node[8].gather(positions).unsqueeze({1});
    queries = rotate(queries, cosines, sines, node.flag("rotary_interleaved"));
    keys = rotate(keys, cosines, sines, node.flag("rotary_interleaved"));
  }
  const auto present = [&](size_t pastIndex, Term current) {
    const Term past = node.optionalInput(pastIndex) ? node[pastIndex] : current.slice(2, 0, 0);
    const Term missing = (past.list({node[6]}) - past.dim(2)).max(0);
    return writeToCache(past.pad(2, 0, missing), current, places, 2);
  };
  const Values cache{present(3, keys), present(4, values)};

  Attention attention(queries, node.term(cache[0]), node.term(cache[1]));
  const Term key = attention.keyPositions();
  const Term query = places.unsqueeze({1, 3});
  Term visible = key <= query;
  if (const int64_t window = node.integer("local_window_size", -1); window >= 0) {
    visible = visible & (key > query - window);
  }
  attention.hideUnless(visible);
  if (node.optionalInput(10)) attention.addBias(node[10].pad(3, 0, key.dim(0) - node[10].dim(3)));
  return Values{mergeHeads(attention.compute(node).output).cast(first.dtype()), cache[0], cache[1]};
}

Lowered lowerRotaryEmbedding(const NodeContext& node) {
  refuseFlag(node, "is_packed_batching");
  const bool isMerged = node[0].rank() == 3;
  Term x = node[0];
  if (isMerged) {
    const Term width = node.integer("rotary_embedding_dim", 0) > 0
                           ? x.dim(2) / countOf(node, "num_heads")
                           : node[2].dim(1) * 2;
    x = x.reshape({x.shape(0, 2), x.dim(2) / width, width});
  }
  // One number stands for the positions that count up from it.
  const Term positions =
      node[1].rank() == 2 ? node[1] : node[1].reshape({1, 1}) + node[0].dim(-2).iota();
  const auto angles = [&](size_t index) {
    return checkedAngles(node, node[index]).gather(positions).unsqueeze({isMerged ? 2 : 1});
  };
  return rotate(x.ofRank(4), angles(2), angles(3), node.flag("interleaved"))
      .reshape({node[0].shape()});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"com.microsoft.Attention", lowerAttention},
    {"com.microsoft.GroupQueryAttention", lowerGroupQueryAttention},
    {"com.microsoft.MultiHeadAttention", lowerMultiHeadAttention},
    {"com.microsoft.RotaryEmbedding", lowerRotaryEmbedding},
});

}  // namespace

std::span<const Lowering> microsoftAttentionLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
