#include "base/error.h"
#include "formats/onnx/attention.h"
#include "formats/onnx/lowerings.h"
#include "ops/control.h"
#include "ops/conv.h"

// Attention in ONNX's own domains, and the operators that go with it.
namespace lanewise::onnx {
namespace {

Lowered lowerAttention(const NodeContext& node) {
  const bool isMerged = node[0].rank() == 3;
  const auto heads = [&](size_t index, std::string_view count) {
    return isMerged ? splitHeads(node[index], countOf(node, count)) : node[index];
  };
  const Term keys = afterPast(node.optionalInput(4), heads(1, "kv_num_heads"));
  const Term values = afterPast(node.optionalInput(5), heads(2, "kv_num_heads"));
  Attention attention(heads(0, "q_num_heads"), keys, values);

  if (node.optionalInput(3)) {
    const bool isBool = node[3].dtype() == DType::Bool;
    Term mask = node[3];
    // From operator set 24, a mask may stop short of the last keys.
    if (node.opset >= 24) {
      mask = mask.pad(-1, 0, (keys.dim(2) - mask.dim(-1)).max(0), isBool ? 0 : -INFINITY);
    }
    isBool ? attention.hideUnless(mask) : attention.addBias(mask);
  }
  if (node.flag("is_causal")) attention.makeCausal(node.optionalInput(4));
  if (node.optionalInput(6)) {
    attention.hideUnless(attention.keyPositions() < node[6].unsqueeze({1, 2, 3}));
  }

  const auto [output, stages] = attention.compute(node);
  const int64_t stage = node.integer("qk_matmul_output_mode", 0);
  if (stage < 0 || std::cmp_greater_equal(stage, stages.size())) {
    fail(ErrorCode::InvalidModel, "there is no qk_matmul_output_mode ", stage);
  }
  const DType dtype = node[0].dtype();
  return Values{(isMerged ? mergeHeads(output) : output).cast(dtype), keys, values,
                stages[toSize(stage)].cast(dtype)};
}

Lowered lowerFlexAttention(const NodeContext& node) {
  const auto edit = [&](std::string_view name) -> std::function<Term(Term)> {
    if (!node.find(name)) return nullptr;
    return [&node, name](Term x) {
      const Term given = x.cast(dtypeOf(node, "softmax_precision", x.dtype()));
      return node.term(Lowered(node.inlineGraph(name, node.graph, {given})).output(0))
          .cast(x.dtype());
    };
  };
  Attention attention(node[0], node[1], node[2]);
  attention.editScores = edit("score_mod");
  attention.editWeights = edit("prob_mod");
  return attention.compute(node).output.cast(node[2].dtype());
}

Lowered lowerLinearAttention(const NodeContext& node) {
  const size_t rule = node.choiceIndex("update_rule", {"gated_delta", "gated", "delta", "linear"});
  const int64_t heads = countOf(node, "kv_num_heads");
  // As [batch, time, heads, rows, width]. The queries that share a head are its rows.
  const auto perHead = [&](size_t index, int64_t rows = 1) {
    const Term x = node[index].ofRank(3).widened();
    return x.reshape({x.shape(0, 2), heads, rows, x.dim(2) / (heads * rows)});
  };
  const Term queries = perHead(0, std::max<int64_t>(countOf(node, "q_num_heads") / heads, 1));
  const Term keys = perHead(1);
  const Term values = perHead(2);
  Value* decays = rule < 2 ? perHead(4).apply(Function::Exp) : node.term(nullptr);
  Value* rates = rule % 2 == 0 ? node[5].ofRank(3).widened().unsqueeze({3, 4}) : node.term(nullptr);
  const Term initial = node.optionalInput(3)
                           ? node[3].widened()
                           : keys.filled(0, {keys.dim(0), heads, keys.dim(4), values.dim(4)});

  const Values results = ops::addLoop(
      node.graph, {.maxTrips = keys.dim(1).reshape({}), .carried = {initial}},
      [&](Graph& body, Value* iteration, const Values& carried) {
        const auto now = [&](Value* all) { return Term(body, all).gather({body, iteration}, 1); };
        Term state(body, carried[0]);
        if (decays) state = state * now(decays).moveAxis(3, 2);
        const Term key = now(keys);
        const Term value = rates ? (now(values) - key.matMul(state)) * now(rates) : now(values);
        state = state + key.moveAxis(3, 2) * value;
        return ops::LoopResults{.carried = {state}, .collected = {now(queries).matMul(state)}};
      });
  const Term read = node.term(ops::stackCollected(node.graph, results[1], 1));
  const Term width = values.dim(4) * queries.shape(2, 4).product();
  return Values{
      (read * scaleOf(node, keys)).reshape({keys.shape(0, 2), width}).cast(node[0].dtype()),
      node.cast(results[0], node[node.optionalInput(3) ? 3 : 0].dtype())};
}

Lowered lowerRotaryEmbedding(const NodeContext& node) {
  const bool isMerged = node[0].rank() == 3;
  const auto angles = [&](size_t index) {
    const Term table = checkedAngles(node, node[index]);
    return (node.optionalInput(3) ? table.gather(node[3]) : table)
        .ofRank(3)
        .unsqueeze({isMerged ? 2 : 1});
  };
  Term x = node[0];
  if (isMerged) {
    const int64_t heads = countOf(node, "num_heads");
    x = x.reshape({x.shape(0, 2), heads, x.dim(2) / heads});
  }
  return rotate(x.ofRank(4), angles(1), angles(2), node.flag("interleaved"))
      .reshape({node[0].shape()});
}

Lowered lowerCausalConvWithState(const NodeContext& node) {
  const Term x = node[0].ofRank(3);
  const Term weights = node[1].ofRank(3).widened();
  const Term history =
      node.optionalInput(3) ? node[3].concat(x, 2) : x.pad(2, weights.dim(2) - 1, 0);
  Term y = history.widened()
               .moveAxis(1, 2)
               .then(make<ops::Conv>({.groups = weights.fixedDim(0)}), {weights.moveAxis(1, 2)})
               .plus(node.optionalInput(2));
  if (node.choiceIndex("activation", {"none", "silu", "swish"}) > 0) y = y.apply(Function::Silu);
  return Values{y.moveAxis(2, 1).cast(x.dtype()), history.slice(2, x.dim(2))};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"Attention", lowerAttention},
    {"CausalConvWithState", lowerCausalConvWithState},
    {"LinearAttention", lowerLinearAttention},
    {"RotaryEmbedding", lowerRotaryEmbedding},
    {"ai.onnx.preview.FlexAttention", lowerFlexAttention},
});

}  // namespace

std::span<const Lowering> attentionLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
