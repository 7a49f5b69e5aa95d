#pragma once

#include <string>
#include <unordered_map>

#include "formats/limits.h"
#include "formats/onnx/model_proto.h"

namespace lanewise::onnx {

/// What all the scopes of one model share.
struct ImportState {
  const ModelProto& model;
  Expansion expansion;
  /// For the values that stand for sequences of maps.
  std::unordered_map<const Value*, Tensor> mapKeys;
};

/// The names of the main graph, of a subgraph, or of one call of a function.
class Scope {
 public:
  explicit Scope(ImportState& state) : state_(state), opsets_(&state.model.opsets) {}

  /// Looks in the enclosing graphs too. Null for an argument that a call has left out.
  Value* find(const std::string& name) const;
  bool defines(const std::string& name) const { return names_.contains(name); }
  void define(const std::string& name, Value* value);

  void addInitializers(Graph& graph, const GraphProto& proto);
  void lowerNodes(Graph& graph, const GraphProto& proto);
  /// Adds the nodes of a graph that is nested in this scope to `graph`, and returns its outputs.
  Values lowerSubgraph(Graph& graph, const GraphProto& proto, const Values& arguments) const;

  void setMapKeys(const Value* scores, const Tensor& keys) const;

 private:
  void lowerNode(Graph& graph, const NodeProto& node);
  Values call(Graph& graph, const FunctionProto& function, const NodeProto& node,
              const Values& arguments) const;
  Values lowerBody(Graph& graph, const GraphProto& proto, const Values& arguments);
  /// The node with the attributes of the call in place of its references to them.
  NodeProto resolveReferences(const NodeProto& node) const;
  int64_t opsetOf(const std::string& domain) const;

  ImportState& state_;
  const Opsets* opsets_;
  const Scope* outer_ = nullptr;
  /// Inside a function: the attributes of the call, and then the defaults.
  std::span<const Attribute> attributes_;
  std::unordered_map<std::string, Value*> names_;
};

}  // namespace lanewise::onnx
