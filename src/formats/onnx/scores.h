#pragma once

#include "formats/onnx/attributes.h"

// How the models of ai.onnx.ml turn features into rows, and scores [rows, targets] into results.
namespace lanewise::onnx {

/// The first input as [rows, features].
Term featureRows(const NodeContext& node);

/// Applies the node's `post_transform`.
Term transformScores(const NodeContext& node, Term scores);

/// The best label of each row, and the transformed scores. Two labels may share one column, which
/// then scores the second. The first scores `complement` minus that.
Values classify(const NodeContext& node, Term scores, Term labels, double complement = 0);

}  // namespace lanewise::onnx
