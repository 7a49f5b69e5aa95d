#include "formats/onnx/import.h"

#include <queue>
#include <unordered_map>

#include "base/error.h"
#include "formats/onnx/lowerings.h"
#include "formats/onnx/tensor_proto.h"

namespace lanewise::onnx {
namespace {

/// A later operator set may change what an operator means.
constexpr int64_t kNewestOpset = 27;

void checkSupport(const ModelProto& model) {
  std::set<std::string> missing;
  for (const NodeProto& node : model.graph.nodes) {
    if (!loweringOf(node)) missing.insert(qualifiedType(node));
  }
  refuseMissingOperators(missing);
  if (model.opset > kNewestOpset) {
    fail(ErrorCode::Unsupported, "operator set ", model.opset, " is newer than ", kNewestOpset,
         "; export the model with an older one");
  }
}

/// The file's own order, except where a node comes before one that it needs.
std::vector<const NodeProto*> sortedNodes(const std::vector<NodeProto>& nodes) {
  std::unordered_map<std::string_view, size_t> producers;
  for (size_t index = 0; index < nodes.size(); ++index) {
    for (const std::string& name : nodes[index].outputs) {
      if (!name.empty()) producers.emplace(name, index);
    }
  }
  std::vector<std::vector<size_t>> users(nodes.size());
  std::vector<size_t> waitingFor(nodes.size());
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (size_t index = 0; index < nodes.size(); ++index) {
    for (const std::string& name : nodes[index].inputs) {
      if (const auto producer = producers.find(name); producer != producers.end()) {
        users[producer->second].push_back(index);
        ++waitingFor[index];
      }
    }
    if (waitingFor[index] == 0) ready.push(index);
  }

  std::vector<const NodeProto*> sorted;
  while (!ready.empty()) {
    const size_t index = ready.top();
    ready.pop();
    sorted.push_back(&nodes[index]);
    for (const size_t user : users[index]) {
      if (--waitingFor[user] == 0) ready.push(user);
    }
  }
  for (size_t index = 0; index < nodes.size(); ++index) {
    if (waitingFor[index] > 0) {
      fail(ErrorCode::InvalidModel, "node \"", nodes[index].name, "\" depends on a cycle");
    }
  }
  return sorted;
}

void lowerNode(Graph& graph, const NodeProto& node, int64_t opset) {
  if (node.outputs.empty()) fail(ErrorCode::InvalidModel, "it has no outputs");
  graph.nameNodes(node.name);
  const Lowered results = loweringOf(node)->lower(NodeContext(graph, node, opset));
  for (size_t index = 0; index < node.outputs.size(); ++index) {
    if (!node.outputs[index].empty()) graph.define(node.outputs[index], results.output(index));
  }
}

void addInput(Graph& graph, const ValueInfo& input) {
  const std::string& name = input.port.name;
  // Older exporters list every weight among the inputs.
  if (const Value* known = graph.find(name); known && known->isConstant()) return;
  withContext([&] { return join({"input \"", name, "\""}); },
              [&] {
                if (!input.elementType) fail(ErrorCode::Unsupported, "only tensors are supported");
                graph.define(name, graph.addInput(input.port, toDType(*input.elementType)));
              });
}

}  // namespace

Graph importModel(const ByteSource& source) {
  FileReader file(source);
  const ModelProto model = parseModel(Message(file, {0, source.size}));
  checkSupport(model);

  Graph graph;
  for (const Message& initializer : model.graph.initializers) {
    const auto [name, tensor] = parseTensor(initializer);
    graph.define(name, graph.constant(tensor));
  }
  for (const ValueInfo& input : model.graph.inputs) addInput(graph, input);
  for (const NodeProto* node : sortedNodes(model.graph.nodes)) {
    withContext([&] { return nodeLabel(node->name, node->type); },
                [&] { lowerNode(graph, *node, model.opset); });
  }
  for (const ValueInfo& output : model.graph.outputs) {
    Port port = output.port;
    port.value = graph.find(port.name);
    if (!port.value)
      fail(ErrorCode::InvalidModel, "nothing defines the output \"", port.name, "\"");
    graph.addOutput(std::move(port));
  }
  return graph;
}

}  // namespace lanewise::onnx
