#include "formats/onnx/model_proto.h"

#include "base/error.h"

namespace lanewise::onnx {
namespace {

using enum Wire;

/// The last field that has this key, with the message stopped at it.
std::optional<Message> findField(Message message, uint64_t wanted) {
  std::optional<Message> found;
  while (message.next()) {
    if (message.key() == wanted) found = message;
  }
  return found;
}

std::string parseDomain(const Message& field) {
  const std::string domain = field.string();
  return domain == "ai.onnx" ? "" : domain;
}

Attribute parseAttribute(Message message) {
  Attribute attribute;
  std::string floatBytes;
  int64_t type = 0;
  while (message.next()) {
    switch (message.key()) {
      case key(1, Bytes): attribute.name = message.string(); break;
      case key(2, Fixed32):
      case key(7, Fixed32):
      case key(7, Bytes): message.appendFixed(floatBytes); break;
      case key(3, Varint):
      case key(8, Varint):
      case key(8, Bytes): message.appendIntegers(attribute.integers); break;
      case key(4, Bytes):
      case key(9, Bytes): attribute.strings.push_back(message.string()); break;
      case key(5, Bytes): attribute.tensor = message.message(); break;
      case key(20, Varint): type = message.integer(); break;
      default: break;
    }
  }
  attribute.floats.resize(floatBytes.size() / sizeof(float));
  floatBytes.copy(reinterpret_cast<char*>(attribute.floats.data()),
                  attribute.floats.size() * sizeof(float));
  // Proto3 writers leave out a single value that is zero or empty.
  if (type == 1) attribute.floats.resize(1);
  if (type == 2) attribute.integers.resize(1);
  if (type == 3) attribute.strings.resize(1);
  return attribute;
}

NodeProto parseNode(Message message) {
  NodeProto node;
  while (message.next()) {
    switch (message.key()) {
      case key(1, Bytes): node.inputs.push_back(message.string()); break;
      case key(2, Bytes): node.outputs.push_back(message.string()); break;
      case key(3, Bytes): node.name = message.string(); break;
      case key(4, Bytes): node.type = message.string(); break;
      case key(5, Bytes): node.attributes.push_back(parseAttribute(message.message())); break;
      case key(7, Bytes): node.domain = parseDomain(message); break;
      default: break;
    }
  }
  if (node.name.empty() && !node.outputs.empty()) node.name = node.outputs[0];
  return node;
}

DeclaredDim parseDim(Message message) {
  DeclaredDim dim;
  while (message.next()) {
    // Some exporters write -1 for a free dimension.
    if (message.key() == key(1, Varint) && message.integer() >= 0) dim.length = message.integer();
    if (message.key() == key(2, Bytes)) dim.name = message.string();
  }
  return dim;
}

ValueInfo parseValueInfo(const Message& message) {
  ValueInfo info;
  if (const auto name = findField(message, key(1, Bytes))) info.port.name = name->string();
  const auto type = findField(message, key(2, Bytes));
  const auto tensorType = type ? findField(type->message(), key(1, Bytes)) : std::nullopt;
  if (!tensorType) return info;

  const auto elementType = findField(tensorType->message(), key(1, Varint));
  info.elementType = elementType ? elementType->integer() : 0;
  if (const auto shape = findField(tensorType->message(), key(2, Bytes))) {
    auto& dims = info.port.declaredShape.emplace();
    for (Message dim = shape->message(); dim.next();) {
      if (dim.key() == key(1, Bytes)) dims.push_back(parseDim(dim.message()));
    }
  }
  return info;
}

GraphProto parseGraph(Message message) {
  GraphProto graph;
  while (message.next()) {
    switch (message.key()) {
      case key(1, Bytes): graph.nodes.push_back(parseNode(message.message())); break;
      case key(5, Bytes): graph.initializers.push_back(message.message()); break;
      case key(11, Bytes): graph.inputs.push_back(parseValueInfo(message.message())); break;
      case key(12, Bytes): graph.outputs.push_back(parseValueInfo(message.message())); break;
      case key(15, Bytes): fail(ErrorCode::Unsupported, "sparse initializers are not supported");
      default: break;
    }
  }
  return graph;
}

}  // namespace

ModelProto parseModel(Message message) {
  std::optional<GraphProto> graph;
  // Files from before operator sets have none.
  std::optional<int64_t> opset;
  int64_t irVersion = 0;
  bool importsAny = false;
  while (message.next()) {
    if (message.key() == key(1, Varint)) irVersion = message.integer();
    if (message.key() == key(7, Bytes)) graph = parseGraph(message.message());
    if (message.key() != key(8, Bytes)) continue;
    importsAny = true;
    const auto domain = findField(message.message(), key(1, Bytes));
    const auto version = findField(message.message(), key(2, Varint));
    if (version && (!domain || parseDomain(*domain).empty())) opset = version->integer();
  }
  if (!graph || (!importsAny && irVersion >= 3)) failCutShort();
  return {std::move(*graph), opset.value_or(1)};
}

}  // namespace lanewise::onnx
