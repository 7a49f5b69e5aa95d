#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/onnx/tensor_proto.h"
#include "graph/graph.h"

// The parts of onnx.proto that the importer reads.
namespace lanewise::onnx {

struct GraphProto;

/// A tensor, or a sequence of them, or an optional of either.
struct ValueType {
  /// Nothing for any other type.
  std::optional<int64_t> elementType;
  std::optional<std::vector<DeclaredDim>> shape;
  bool isSequence = false;
  bool isOptional = false;

  DType dtype() const;
};

/// A single value is a list of one.
struct Attribute {
  std::string name;
  std::vector<int64_t> integers;
  std::vector<float> floats;
  std::vector<std::string> strings;
  std::optional<TensorMessage> tensor;
  std::shared_ptr<const GraphProto> graph;
  ValueType type;
  /// In a function, the attribute of the call that this one stands for.
  std::string reference;
  size_t bytesInFile = 0;

  bool isReference() const { return !reference.empty(); }
};

struct NodeProto {
  std::string name;
  std::string type;
  /// Empty for the default domain.
  std::string domain;
  /// Tells functions of one name apart.
  std::string overload;
  /// An empty name is an optional one that is left out.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<Attribute> attributes;
  size_t bytesInFile = 0;
};

/// Its inputs, and the outer names that its subgraphs use.
std::vector<std::string> namesReadBy(const NodeProto& node);

struct ValueInfo {
  std::string name;
  ValueType type;
};

struct GraphProto {
  std::vector<NodeProto> nodes;
  std::vector<TensorMessage> initializers;
  std::vector<ValueInfo> inputs;
  std::vector<ValueInfo> outputs;
};

/// Versions, by domain.
using Opsets = std::map<std::string, int64_t>;

struct FunctionProto {
  GraphProto body;
  std::vector<Attribute> defaults;
  Opsets opsets;
};

struct ModelProto {
  GraphProto graph;
  Opsets opsets;
  std::map<std::string, FunctionProto> functions;
  /// The locations that tensors name for their data.
  std::set<std::string> externalFiles;

  /// Null unless the node calls one of the model's own functions.
  const FunctionProto* functionOf(const NodeProto& node) const;
};

ModelProto parseModel(Message message);

}  // namespace lanewise::onnx
