#include "formats/onnx/scope.h"

#include <queue>

#include "base/error.h"
#include "base/load_budget.h"
#include "formats/onnx/lowerings.h"

namespace lanewise::onnx {
namespace {

/// The file's own order, except where a node comes before one that it needs.
std::vector<const NodeProto*> sortedNodes(std::span<const NodeProto> nodes) {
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
    for (const std::string& name : namesReadBy(nodes[index])) {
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

}  // namespace

Value* Scope::find(const std::string& name) const {
  for (const Scope* scope = this; scope; scope = scope->outer_) {
    if (const auto found = scope->names_.find(name); found != scope->names_.end()) {
      return found->second;
    }
  }
  fail(ErrorCode::InvalidModel, "nothing defines \"", name, "\"");
}

void Scope::define(const std::string& name, Value* value) {
  if (!names_.try_emplace(name, value).second) {
    fail(ErrorCode::InvalidModel, "the name \"", name, "\" is already in use");
  }
}

void Scope::addInitializers(Graph& graph, const GraphProto& proto) {
  for (const TensorMessage& initializer : proto.initializers) {
    const auto [name, tensor] = parseTensor(initializer);
    define(name, graph.constant(tensor));
  }
}

void Scope::lowerNodes(Graph& graph, const GraphProto& proto) {
  const auto lower = [&](const NodeProto& node) {
    withContext([&] { return nodeLabel(node.name, node.type); },
                [&] {
                  const bool refers = std::ranges::any_of(node.attributes, &Attribute::isReference);
                  refers ? lowerNode(graph, resolveReferences(node)) : lowerNode(graph, node);
                });
  };
  // Nearly every file is in order already, and sorting costs a table of all its names.
  const auto isReady = [&](const std::string& name) { return name.empty() || defines(name); };
  auto next = proto.nodes.begin();
  while (next != proto.nodes.end() && std::ranges::all_of(namesReadBy(*next), isReady)) {
    lower(*next++);
  }
  for (const NodeProto* node : sortedNodes({next, proto.nodes.end()})) lower(*node);
}

void Scope::lowerNode(Graph& graph, const NodeProto& node) {
  if (node.outputs.empty()) fail(ErrorCode::InvalidModel, "it has no outputs");
  LoadBudget::spend(node.bytesInFile);
  Values inputs;
  for (const std::string& name : node.inputs) inputs.push_back(name.empty() ? nullptr : find(name));
  const auto isMap = [&](const Value* input) { return state_.mapKeys.contains(input); };
  if (node.type != "Identity" && std::ranges::any_of(inputs, isMap)) {
    fail(ErrorCode::Unsupported, "maps are supported only as outputs of the model");
  }

  graph.nameNodes(node.name);
  const FunctionProto* function = state_.model.functionOf(node);
  const Lowered results =
      function ? call(graph, *function, node, inputs)
               : loweringOf(node)->lower({graph, inputs, node, opsetOf(node.domain), *this});
  for (size_t index = 0; index < node.outputs.size(); ++index) {
    if (!node.outputs[index].empty()) define(node.outputs[index], results.output(index));
  }
}

Values Scope::lowerSubgraph(Graph& graph, const GraphProto& proto, const Values& arguments) const {
  Scope inner(state_);
  inner.opsets_ = opsets_;
  inner.outer_ = this;
  inner.attributes_ = attributes_;
  inner.addInitializers(graph, proto);
  return inner.lowerBody(graph, proto, arguments);
}

Values Scope::call(Graph& graph, const FunctionProto& function, const NodeProto& node,
                   const Values& arguments) const {
  std::vector<Attribute> attributes = node.attributes;
  attributes.append_range(function.defaults);
  Scope inner(state_);
  inner.opsets_ = &function.opsets;
  inner.attributes_ = attributes;
  Values padded = arguments;
  padded.resize(std::max(arguments.size(), function.body.inputs.size()));
  return inner.lowerBody(graph, function.body, padded);
}

Values Scope::lowerBody(Graph& graph, const GraphProto& proto, const Values& arguments) {
  const NestingLevel level;
  state_.expansion.add(proto.nodes.size());
  // Older exporters list a body's initialisers after its inputs.
  const auto isInitializer = [&](const ValueInfo& input) { return defines(input.name); };
  if (arguments.size() > proto.inputs.size() ||
      !std::ranges::all_of(std::span(proto.inputs).subspan(arguments.size()), isInitializer)) {
    fail(ErrorCode::InvalidModel, "its body takes ", proto.inputs.size(), " inputs, and is given ",
         arguments.size());
  }
  for (size_t index = 0; index < arguments.size(); ++index) {
    names_[proto.inputs[index].name] = arguments[index];
  }
  lowerNodes(graph, proto);
  Values results;
  for (const ValueInfo& output : proto.outputs) {
    results.push_back(NodeContext::required(find(output.name), output.name));
  }
  return results;
}

NodeProto Scope::resolveReferences(const NodeProto& node) const {
  NodeProto resolved = node;
  resolved.attributes.clear();
  for (const Attribute& attribute : node.attributes) {
    if (!attribute.isReference()) {
      resolved.attributes.push_back(attribute);
    } else if (const auto given =
                   std::ranges::find(attributes_, attribute.reference, &Attribute::name);
               given != attributes_.end()) {
      resolved.attributes.emplace_back(*given).name = attribute.name;
      resolved.bytesInFile = checkedAdd(resolved.bytesInFile, given->bytesInFile);
    }
  }
  return resolved;
}

int64_t Scope::opsetOf(const std::string& domain) const {
  for (const Opsets* opsets : {opsets_, &state_.model.opsets}) {
    if (const auto found = opsets->find(domain); found != opsets->end()) return found->second;
  }
  // Files from before operator sets have none.
  return 1;
}

void Scope::setMapKeys(const Value* scores, const Tensor& keys) const {
  if (outer_) fail(ErrorCode::Unsupported, "maps are not supported inside subgraphs");
  state_.mapKeys.insert_or_assign(scores, keys);
}

}  // namespace lanewise::onnx
