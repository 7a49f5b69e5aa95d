#pragma once

#include "formats/lowering.h"
#include "formats/tflite/scope.h"

namespace lanewise::tflite {

using ops::Term;

/// One TFLite operator, as its lowering sees it. Where a lowering gives floats for an output that
/// is quantised, the importer quantises them.
class NodeContext : public SourceNode {
 public:
  NodeContext(Scope& scope, Values inputs, const schema::Operator& op)
      : SourceNode(scope.graph, std::move(inputs), countOf(op.outputs())), scope(scope), op(op) {}

  /// For an operator that cannot do without its options.
  template <class Options>
  static const Options& require(const Options* options) {
    if (!options) fail(ErrorCode::InvalidModel, "its options are missing");
    return *options;
  }

  /// Where an operand stands among the subgraph's tensors.
  int64_t inputIndex(size_t input) const;
  const schema::Tensor& inputTensor(size_t input) const {
    return scope.tensorAt(inputIndex(input));
  }
  const schema::Tensor& outputTensor(size_t output = 0) const;
  /// `x` in the dtype that the file declares for an output.
  Term asOutput(Value* x, size_t output = 0) const;

  /// An input before it was dequantised, and after.
  Term stored(size_t input) const { return term(scope.valueOf(inputIndex(input))); }
  Term real(size_t input) const {
    return term(scope.dequantized(inputIndex(input), stored(input)));
  }
  /// The other factor `x` of a product with the input `weights`. Where only those are quantised,
  /// the model asks for `x` to be rounded to 8 bits, over its range from `firstAxis` on.
  Term factorOf(size_t weights, Term x, int64_t firstAxis) const;

  /// For an input that a core operator takes as an attribute.
  Integers constantIntegers(size_t input, std::string_view what) const;
  int64_t constantAxis(size_t input) const;

  Term activate(Value* x, schema::Activation activation) const;
  /// By the activation in options that may be missing.
  Term activate(Value* x, const auto* options) const {
    return activate(x, options ? options->activation() : schema::Activation::None);
  }

  Scope& scope;
  const schema::Operator& op;
};

}  // namespace lanewise::tflite
