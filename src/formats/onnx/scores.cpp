#include "formats/onnx/scores.h"

#include "base/error.h"

namespace lanewise::onnx {

Term featureRows(const NodeContext& node) {
  return node[0].rank() == 1 ? node[0].unsqueeze({0}) : node[0].ofRank(2);
}

Term transformScores(const NodeContext& node, Term scores) {
  // TreeEnsemble has numbers for these names.
  const int64_t transform = integersOf(node, "post_transform").empty()
                                ? node.choiceIndex("post_transform", {"NONE", "SOFTMAX", "LOGISTIC",
                                                                      "SOFTMAX_ZERO", "PROBIT"})
                                : node.integer("post_transform");
  switch (transform) {
    case 0: return scores;
    case 1: return scores.softmax();
    case 2: return scores.apply(Function::Sigmoid);
    case 3: return (scores.apply(Function::Abs) > 1e-7).select(scores, -INFINITY).softmax();
    default: fail(ErrorCode::Unsupported, "the post_transform PROBIT is not supported");
  }
}

Values classify(const NodeContext& node, Term scores, Term labels, double complement) {
  if (scores.fixedDim(1) == 1 && labels.fixedDim(0) == 2) {
    scores = (complement - scores).concat(scores, 1);
  }
  return {labels.gather(scores.argMax(1, false)),
          transformScores(node, scores).cast(DType::Float32)};
}

}  // namespace lanewise::onnx
