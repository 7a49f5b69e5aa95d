#pragma once

#include <schema_generated.h>

#include <span>
#include <string_view>

#include "base/error.h"
#include "formats/lowering.h"

namespace lanewise::tflite {

/// A missing vector is an empty one.
inline std::vector<int64_t> toIntegers(const flatbuffers::Vector<int32_t>* list) {
  return list ? std::vector<int64_t>(list->begin(), list->end()) : std::vector<int64_t>();
}

/// One TFLite operator, as its lowering sees it.
class NodeContext : public SourceNode {
 public:
  NodeContext(Graph& graph, Values inputs, const schema::Operator& op, DType outputType)
      : SourceNode(graph, std::move(inputs), op.outputs()->size()),
        op(op),
        outputType(outputType) {}

  /// For an operator that cannot do without its options.
  template <class Options>
  static const Options& require(const Options* options) {
    if (!options) fail(ErrorCode::InvalidModel, "its options are missing");
    return *options;
  }

  Value* activate(Value* x, schema::Activation activation) const;

  const schema::Operator& op;
  /// Of the first output, as the file declares it.
  const DType outputType;
};

using Lowering = lanewise::Lowering<NodeContext>;

// One table for each family of operators.
std::span<const Lowering> arithmeticLowerings();
std::span<const Lowering> movementLowerings();
std::span<const Lowering> imageLowerings();

}  // namespace lanewise::tflite
