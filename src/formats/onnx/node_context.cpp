#include "formats/onnx/node_context.h"

#include "base/error.h"
#include "formats/onnx/scope.h"

namespace lanewise::onnx {
namespace {

template <class T, class Fallback>
Fallback single(const Attribute* attribute, std::vector<T> Attribute::* list, std::string_view name,
                const std::optional<Fallback>& fallback) {
  if (!attribute && fallback) return *fallback;
  if (!attribute || (attribute->*list).size() != 1) {
    fail(ErrorCode::InvalidModel, "attribute \"", name, "\" is missing or of the wrong type");
  }
  return (attribute->*list)[0];
}

Axes channelsLastOrder(size_t rank) {
  if (rank < 3) fail(ErrorCode::ShapeMismatch, "expected an image of rank 3 or more, got ", rank);
  Axes order = allAxes(rank);
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

}  // namespace

void failMissing(std::string_view name) {
  fail(ErrorCode::InvalidModel, "\"", name, "\" is missing");
}

NodeContext::NodeContext(Graph& graph, Values inputs, const NodeProto& proto, int64_t opset,
                         const Scope& scope)
    : SourceNode(graph, std::move(inputs), proto.outputs.size()),
      opset(opset),
      scope(scope),
      proto_(proto) {}

const Attribute* NodeContext::find(std::string_view name) const {
  const auto found = std::ranges::find(proto_.attributes, name, &Attribute::name);
  return found == proto_.attributes.end() ? nullptr : &*found;
}

int64_t NodeContext::integer(std::string_view name, std::optional<int64_t> fallback) const {
  return single(find(name), &Attribute::integers, name, fallback);
}

double NodeContext::real(std::string_view name, std::optional<double> fallback) const {
  return single(find(name), &Attribute::floats, name, fallback);
}

std::optional<NodeContext::Integers> NodeContext::list(std::string_view name) const {
  const Attribute* attribute = find(name);
  return attribute ? std::optional(attribute->integers) : std::nullopt;
}

size_t NodeContext::choiceIndex(std::string_view name,
                                std::initializer_list<std::string_view> choices) const {
  const std::string_view chosen =
      single(find(name), &Attribute::strings, name, std::optional(*choices.begin()));
  const auto* const found = std::ranges::find(choices, chosen);
  if (found == choices.end() && !chosen.empty()) {
    fail(ErrorCode::Unsupported, name, " \"", chosen, "\" is not one of ", choices);
  }
  return chosen.empty() ? 0 : found - choices.begin();
}

Values NodeContext::inlineGraph(std::string_view name, Graph& target,
                                const Values& arguments) const {
  const Attribute* attribute = find(name);
  if (!attribute || !attribute->graph) failMissing(name);
  Values results = scope.lowerSubgraph(target, *attribute->graph, arguments);
  target.nameNodes(proto_.name);
  return results;
}

Value* NodeContext::listOrInput(std::string_view name, size_t inputIndex) const {
  const auto values = list(name);
  return values ? integers(*values) : optionalInput(inputIndex);
}

Value* NodeContext::required(Value* value, std::string_view name) {
  if (!value) failMissing(name);
  return value;
}

Value* NodeContext::channelsLast(Value* x, size_t rank) const {
  return transpose(x, channelsLastOrder(rank));
}

Value* NodeContext::channelsFirst(Value* x, size_t rank) const {
  return transpose(x, inverted(channelsLastOrder(rank)));
}

Value* NodeContext::alongChannels(Value* list, size_t rank) const {
  Integers added;
  for (size_t axis = 2; axis < rank; ++axis) added.push_back(axis - 1);
  return unsqueeze(list, added);
}

}  // namespace lanewise::onnx
