#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "formats/lowering.h"
#include "formats/onnx/model_proto.h"

namespace lanewise::onnx {

class Scope;

/// For an attribute or an input that a node cannot do without.
[[noreturn]] void failMissing(std::string_view name);

/// One ONNX node, as its lowering sees it. An attribute that has no fallback and is missing, or
/// that is of the wrong type, is an error.
class NodeContext : public SourceNode {
 public:
  NodeContext(Graph& graph, Values inputs, const NodeProto& proto, int64_t opset,
              const Scope& scope);

  bool wantsOutput(size_t index) const {
    return index < outputCount && !proto_.outputs[index].empty();
  }

  const Attribute* find(std::string_view name) const;
  int64_t integer(std::string_view name, std::optional<int64_t> fallback = {}) const;
  bool flag(std::string_view name, bool fallback = false) const {
    return integer(name, fallback) != 0;
  }
  double real(std::string_view name, std::optional<double> fallback = {}) const;
  std::optional<Integers> list(std::string_view name) const;
  /// The index in `choices` of a string attribute, of which the first is the default.
  size_t choiceIndex(std::string_view name, std::initializer_list<std::string_view> choices) const;
  /// The same, for an enum whose members are in that order.
  template <class Enum>
  Enum choice(std::string_view name, std::initializer_list<std::string_view> choices) const {
    return static_cast<Enum>(choiceIndex(name, choices));
  }

  /// Adds the nodes of the graph in an attribute to `target`, and returns its outputs.
  Values inlineGraph(std::string_view name, Graph& target, const Values& arguments) const;

  /// A list that was an attribute in older operator sets and is an input in newer. Null if absent.
  Value* listOrInput(std::string_view name, size_t inputIndex) const;
  /// Turns that null into an error.
  static Value* required(Value* value, std::string_view name);

  // Core operators take images with their channels last. The layout pass removes the transposes
  // between one such operator and the next.
  Value* channelsLast(Value* x, size_t rank) const;
  Value* channelsFirst(Value* x, size_t rank) const;
  /// Lines a list with one value for each channel up with an image of that rank.
  Value* alongChannels(Value* list, size_t rank) const;

  /// The version of the node's own domain.
  const int64_t opset;
  const Scope& scope;

 private:
  const NodeProto& proto_;
};

using Lowering = lanewise::Lowering<NodeContext>;

}  // namespace lanewise::onnx
