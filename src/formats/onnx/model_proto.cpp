#include "formats/onnx/model_proto.h"

#include <unordered_set>

#include "base/error.h"
#include "formats/limits.h"

namespace lanewise::onnx {
namespace {

using enum Wire;

std::string parseDomain(const Message& field) {
  const std::string domain = field.string();
  return domain == "ai.onnx" ? "" : domain;
}

void parseOpset(const Message& message, Opsets& opsets) {
  const auto domain = message.find(key(1, Bytes));
  if (const auto version = message.find(key(2, Varint))) {
    opsets[domain ? parseDomain(*domain) : ""] = version->integer();
  }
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

ValueType parseType(Message message) {
  const auto enter = [&](uint32_t container) {
    const auto outer = message.find(key(container, Bytes));
    const auto element = outer ? outer->message().find(key(1, Bytes)) : std::nullopt;
    if (element) message = element->message();
    return element.has_value();
  };
  ValueType type;
  type.isOptional = enter(9);
  type.isSequence = enter(4);
  const auto tensorType = message.find(key(1, Bytes));
  if (!tensorType) return type;

  const auto elementType = tensorType->message().find(key(1, Varint));
  type.elementType = elementType ? elementType->integer() : 0;
  if (const auto shape = tensorType->message().find(key(2, Bytes))) {
    auto& dims = type.shape.emplace();
    for (Message dim = shape->message(); dim.next();) {
      if (dim.key() == key(1, Bytes)) dims.push_back(parseDim(dim.message()));
    }
  }
  return type;
}

ValueInfo parseValueInfo(const Message& message) {
  ValueInfo info;
  if (const auto name = message.find(key(1, Bytes))) info.name = name->string();
  if (const auto type = message.find(key(2, Bytes))) info.type = parseType(type->message());
  return info;
}

std::string functionKey(const NodeProto& call) {
  return join({call.domain, "/", call.type, "/", call.overload});
}

/// Reads the messages that can hold tensors, and notes the files that those refer to.
class Parser {
 public:
  explicit Parser(ModelProto& model) : model_(model) {}

  GraphProto parseGraph(Message message);
  void addFunction(Message message);

 private:
  NodeProto parseNode(Message message);
  Attribute parseAttribute(Message message);

  GraphProto parseSubgraph(const Message& message) {
    const NestingLevel level;
    return parseGraph(message);
  }

  TensorMessage noteTensor(const TensorMessage& tensor) {
    listExternalFiles(tensor, model_.externalFiles);
    return tensor;
  }

  ModelProto& model_;
  size_t nodeCount_ = 0;
};

Attribute Parser::parseAttribute(Message message) {
  Attribute attribute{.bytesInFile = message.bytesLeft()};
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
      case key(5, Bytes): attribute.tensor = noteTensor({message.message()}); break;
      case key(22, Bytes): attribute.tensor = noteTensor({message.message(), true}); break;
      case key(6, Bytes):
        attribute.graph = std::make_shared<GraphProto>(parseSubgraph(message.message()));
        break;
      case key(14, Bytes): attribute.type = parseType(message.message()); break;
      case key(21, Bytes): attribute.reference = message.string(); break;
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
  // It is read as a dense tensor, so lowerings need not tell the two apart.
  if (attribute.name == "sparse_value") attribute.name = "value";
  return attribute;
}

NodeProto Parser::parseNode(Message message) {
  checkNodeCount(++nodeCount_);
  NodeProto node{.bytesInFile = message.bytesLeft()};
  while (message.next()) {
    switch (message.key()) {
      case key(1, Bytes): node.inputs.push_back(message.string()); break;
      case key(2, Bytes): node.outputs.push_back(message.string()); break;
      case key(3, Bytes): node.name = message.string(); break;
      case key(4, Bytes): node.type = message.string(); break;
      case key(5, Bytes): node.attributes.push_back(parseAttribute(message.message())); break;
      case key(7, Bytes): node.domain = parseDomain(message); break;
      case key(8, Bytes): node.overload = message.string(); break;
      default: break;
    }
  }
  if (node.name.empty() && !node.outputs.empty()) node.name = node.outputs[0];
  return node;
}

GraphProto Parser::parseGraph(Message message) {
  GraphProto graph;
  while (message.next()) {
    switch (message.key()) {
      case key(1, Bytes): graph.nodes.push_back(parseNode(message.message())); break;
      case key(5, Bytes): graph.initializers.push_back(noteTensor({message.message()})); break;
      case key(11, Bytes): graph.inputs.push_back(parseValueInfo(message.message())); break;
      case key(12, Bytes): graph.outputs.push_back(parseValueInfo(message.message())); break;
      case key(15, Bytes):
        graph.initializers.push_back(noteTensor({message.message(), true}));
        break;
      default: break;
    }
  }
  return graph;
}

void Parser::addFunction(Message message) {
  FunctionProto function;
  NodeProto call;
  while (message.next()) {
    switch (message.key()) {
      case key(1, Bytes): call.type = message.string(); break;
      case key(4, Bytes): function.body.inputs.emplace_back(message.string()); break;
      case key(5, Bytes): function.body.outputs.emplace_back(message.string()); break;
      case key(7, Bytes): function.body.nodes.push_back(parseNode(message.message())); break;
      case key(9, Bytes): parseOpset(message.message(), function.opsets); break;
      case key(10, Bytes): call.domain = parseDomain(message); break;
      case key(11, Bytes): function.defaults.push_back(parseAttribute(message.message())); break;
      case key(13, Bytes): call.overload = message.string(); break;
      default: break;
    }
  }
  model_.functions[functionKey(call)] = std::move(function);
}

}  // namespace

DType ValueType::dtype() const {
  if (!elementType) {
    fail(ErrorCode::Unsupported, "only tensors, their sequences and optionals are supported");
  }
  return toDType(*elementType);
}

std::vector<std::string> namesReadBy(const NodeProto& node) {
  std::vector<std::string> names = node.inputs;
  for (const Attribute& attribute : node.attributes) {
    if (!attribute.graph) continue;
    std::unordered_set<std::string_view> own;
    std::vector<std::string> used;
    for (const ValueInfo& input : attribute.graph->inputs) own.insert(input.name);
    for (const ValueInfo& output : attribute.graph->outputs) used.push_back(output.name);
    for (const NodeProto& inner : attribute.graph->nodes) {
      own.insert(inner.outputs.begin(), inner.outputs.end());
      used.append_range(namesReadBy(inner));
    }
    std::erase_if(used, [&](const std::string& name) { return own.contains(name); });
    names.append_range(used);
  }
  return names;
}

const FunctionProto* ModelProto::functionOf(const NodeProto& node) const {
  const auto found = functions.empty() ? functions.end() : functions.find(functionKey(node));
  return found == functions.end() ? nullptr : &found->second;
}

ModelProto parseModel(Message message) {
  ModelProto model;
  Parser parser(model);
  int64_t irVersion = 0;
  bool hasGraph = false;
  bool importsAny = false;
  while (message.next()) {
    switch (message.key()) {
      case key(1, Varint): irVersion = message.integer(); break;
      case key(7, Bytes):
        model.graph = parser.parseGraph(message.message());
        hasGraph = true;
        break;
      case key(8, Bytes):
        parseOpset(message.message(), model.opsets);
        importsAny = true;
        break;
      case key(25, Bytes): parser.addFunction(message.message()); break;
      default: break;
    }
  }
  if (!hasGraph || (!importsAny && irVersion >= 3)) failCutShort();
  return model;
}

}  // namespace lanewise::onnx
