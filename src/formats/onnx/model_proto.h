#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/onnx/message.h"
#include "graph/graph.h"

// The parts of onnx.proto that the importer reads.
namespace lanewise::onnx {

/// A single value is a list of one.
struct Attribute {
  std::string name;
  std::vector<int64_t> integers;
  std::vector<float> floats;
  std::vector<std::string> strings;
  std::optional<Message> tensor;
};

struct NodeProto {
  std::string name;
  std::string type;
  /// Empty for the default domain.
  std::string domain;
  /// An empty name is an optional one that is left out.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<Attribute> attributes;
};

struct ValueInfo {
  Port port;
  /// Nothing for sequences, maps and optionals.
  std::optional<int64_t> elementType;
};

struct GraphProto {
  std::vector<NodeProto> nodes;
  std::vector<Message> initializers;
  std::vector<ValueInfo> inputs;
  std::vector<ValueInfo> outputs;
};

struct ModelProto {
  GraphProto graph;
  /// Of the default domain.
  int64_t opset = 0;
};

ModelProto parseModel(Message message);

}  // namespace lanewise::onnx
