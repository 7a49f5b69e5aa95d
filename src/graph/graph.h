#pragma once

#include <bitset>
#include <deque>
#include <functional>
#include <list>
#include <string>
#include <typeinfo>
#include <unordered_map>
#include <vector>

#include "graph/operator.h"

namespace lanewise {

struct Node;

/// A tensor in a graph: an input, a constant, or the result of a node.
struct Value {
  Node* producer = nullptr;
  /// Node inputs and graph outputs that refer to this.
  size_t uses = 0;
  /// What a rewrite put in its place. Later users are redirected as the rewrite reaches them.
  Value* replacement = nullptr;
  /// How many graphs enclose the one that it belongs to.
  size_t depth = 0;
  /// Its number within its graph, below `Graph::valueCount`.
  size_t index = 0;
  TensorInfo info;

  bool isConstant() const { return info.data != nullptr; }

  /// The operator that computes this, if it is an `Op`.
  template <class Op>
  const Op* producedBy() const;
};

using Values = std::vector<Value*>;

std::vector<const TensorInfo*> infosOf(const Values& values);

struct Node {
  /// Where it came from in the model's file, for errors and profiles.
  std::string name;
  OperatorPtr op;
  /// An optional input that is absent is null.
  Values inputs;
  Values outputs;
  /// The sum of the uses of its outputs.
  size_t uses = 0;
  /// Its place in the graph's list.
  std::list<Node>::iterator position;

  template <class Op>
  const Op* as() const {
    return dynamic_cast<const Op*>(op.get());
  }
  Value* optionalInput(size_t index) const {
    return index < inputs.size() ? inputs[index] : nullptr;
  }
  std::string label() const;
};

/// As in `node "layer1" (Conv)`.
std::string nodeLabel(std::string_view name, std::string_view type);

template <class Op>
const Op* Value::producedBy() const {
  return producer ? producer->as<Op>() : nullptr;
}

/// One dimension of an input or output as the model's file states it. Names are for people: files
/// reuse one name for dimensions that differ, so nothing is inferred from them.
struct DeclaredDim {
  Dim length;
  std::string name;
};

struct Port {
  std::string name;
  Value* value = nullptr;
  std::optional<std::vector<DeclaredDim>> declaredShape;
  /// How callers are to read the elements. It changes nothing that the graph computes.
  AnnotationsPtr annotations;
  /// Makes this a port that callers never see: it reads, or replaces, that state of the module.
  std::optional<size_t> state;
  bool isOptional = false;
  /// Callers see each row of this matrix as a map, with these keys.
  std::optional<Tensor> mapKeys;
};

/// Nodes in an order that can run, each inferred as it is added.
class Graph {
 public:
  Graph() = default;
  Graph(Graph&&) = default;

  const std::vector<Port>& inputs() const { return inputs_; }
  const std::vector<Port>& outputs() const { return outputs_; }
  const std::list<Node>& nodes() const { return nodes_; }
  size_t valueCount() const { return values_.size(); }

  /// False if no node ever had an operator of that class, which spares a pass its walk.
  template <class Op>
    requires std::is_final_v<Op>
  bool mayHold() const {
    return mayHold(typeid(Op));
  }
  /// False if no value ever had that dtype.
  bool mayHold(DType dtype) const { return dtypes_[std::to_underlying(dtype)]; }

  Value* addInput(Port port, DType dtype, bool isSequence = false);
  /// An input without a name, for a subgraph.
  Value* addInput(TensorInfo info);
  void addOutput(Port port);

  /// An empty graph inside this one. Its nodes and outputs may use the values of any graph around
  /// it: a constant is shared, and any other becomes a further input.
  Graph nested() const;
  /// The outer values behind the last inputs, in order.
  const Values& captures() const { return captures_; }

  Value* constant(const Tensor& tensor);
  Value* integers(std::span<const int64_t> values) { return constant(Tensor::vectorOf(values)); }
  Value* scalar(double value, DType dtype);

  /// Adds a node, or only constants if its results are small and can be computed now.
  Values add(OperatorPtr op, Values inputs, size_t outputCount);
  Value* add(OperatorPtr op, Values inputs) { return add(std::move(op), std::move(inputs), 1)[0]; }
  /// The name of the nodes that are added next.
  void nameNodes(std::string name) { nodeName_ = std::move(name); }

  /// Gives a value a name, which must not be in use. The names in a model's file have scopes, so
  /// importers keep those themselves.
  void define(const std::string& name, Value* value);
  /// Null if nothing has the name.
  Value* find(const std::string& name) const;
  /// A new value with the attributes of `source`, and a copy of its data if it has any.
  Value* clone(const Value& source, const std::string& name);

  /// Offers each node, in order, to `rule`. It returns values to replace the node's outputs, or
  /// none. Nodes that it adds go in front of the node, and whatever loses its last user goes at
  /// once, so a rewritten weight is freed before the next one is touched.
  void rewrite(const std::function<Values(Node&)>& rule);
  /// The same for a rule that replaces only nodes with one output, and otherwise returns null.
  void rewriteValues(const std::function<Value*(Node&)>& rule);
  /// For a rule to call on its node. The new value must have the shape of the old.
  void replaceInput(Node& node, size_t index, Value* value);

  /// Drops the nodes and constants that no output depends on.
  void removeDeadCode() { dropUnusedFrom(0); }

 private:
  /// What a graph shares with all that are nested in it.
  struct Family {
    Dim::Symbol lastSymbol = 0;
    size_t subgraphCount = 0;
  };

  bool mayHold(const std::type_info& type) const;
  const std::string& nextNodeName() const { return cursor_ ? cursor_->name : nodeName_; }
  Value* addValue(TensorInfo info);
  /// This graph's stand-in for a value that may be an outer one.
  Value* capture(Value* value);
  /// Frees a value that has no user, and with it all that only it needed.
  void dropIfUnused(Value* value);
  void dropUnusedFrom(size_t firstValue);

  std::deque<Value> values_;
  std::list<Node> nodes_;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  std::unordered_map<std::string, Value*> names_;
  /// The node that a rewrite has reached.
  const Node* cursor_ = nullptr;
  std::string nodeName_;
  std::vector<const std::type_info*> operatorTypes_;
  std::bitset<kDTypes.size()> dtypes_;
  std::shared_ptr<Family> family_ = std::make_shared<Family>();
  size_t depth_ = 0;
  Values captures_;
  std::unordered_map<const Value*, Value*> standIns_;
};

}  // namespace lanewise
