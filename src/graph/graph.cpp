#include "graph/graph.h"

#include "base/error.h"
#include "base/load_budget.h"
#include "graph/evaluate.h"
#include "graph/trace.h"
#include "kernels/convert.h"

namespace lanewise {
namespace {

void redirect(Value*& value) {
  while (value && value->replacement) value = value->replacement;
}

void addUses(Value* value, ptrdiff_t count) {
  if (!value) return;
  value->uses += count;
  if (value->producer) value->producer->uses += count;
}

/// An empty constant has no bytes, but loops over its other axes take time all the same.
size_t hollowSize(const TensorInfo& info) {
  if (!info.data || info.size() > 0) return 0;
  Shape shape = info.shape();
  std::ranges::replace(shape, 0, 1);
  return elementCount(shape);
}

}  // namespace

std::vector<const TensorInfo*> infosOf(const Values& values) {
  std::vector<const TensorInfo*> infos;
  infos.reserve(values.size());
  for (const Value* value : values) infos.push_back(value ? &value->info : nullptr);
  return infos;
}

std::string Node::label() const { return nodeLabel(name, op->traits().name); }

std::string nodeLabel(std::string_view name, std::string_view type) {
  return join({"node \"", name, "\" (", type, ")"});
}

bool Graph::mayHold(const std::type_info& type) const {
  return std::ranges::any_of(operatorTypes_, [&](const auto* held) { return *held == type; });
}

Value* Graph::addValue(TensorInfo info) {
  LoadBudget::spend(uint64_t{sizeof(Value)} + nextNodeName().size() + hollowSize(info));
  dtypes_[std::to_underlying(info.dtype)] = true;
  // Naming what is unknown lets later nodes see that they share it.
  for (Dim& dim : info.dims) {
    if (dim.isUnknown() && !info.isSequence && family_->lastSymbol < Dim::kLastSymbol) {
      dim = Dim::symbol(++family_->lastSymbol);
    }
  }
  return &values_.emplace_back(
      Value{.depth = depth_, .index = values_.size(), .info = std::move(info)});
}

Value* Graph::addInput(Port port, DType dtype, bool isSequence) {
  TensorInfo info;
  info.dtype = dtype;
  info.isSequence = isSequence;
  if (port.declaredShape) {
    info.ranked = true;
    for (const DeclaredDim& dim : *port.declaredShape) {
      info.dims.push_back(dim.length.isNumber() ? toSize(dim.length) : dim.length);
    }
  }
  port.value = addValue(std::move(info));
  return inputs_.emplace_back(std::move(port)).value;
}

Value* Graph::addInput(TensorInfo info) {
  return inputs_.emplace_back("", addValue(std::move(info))).value;
}

Graph Graph::nested() const {
  // A body is built again while its shapes settle, and nesting multiplies that.
  constexpr size_t kMaxSubgraphs = 20'000;
  if (++family_->subgraphCount > kMaxSubgraphs) {
    fail(ErrorCode::LimitExceeded, "the model needs more than ", kMaxSubgraphs, " subgraphs");
  }
  Graph inner;
  inner.family_ = family_;
  inner.depth_ = depth_ + 1;
  inner.nodeName_ = nodeName_;
  return inner;
}

Value* Graph::capture(Value* value) {
  if (!value || value->depth == depth_) return value;
  Value*& standIn = standIns_[value];
  if (standIn) return standIn;
  if (value->isConstant()) return standIn = addValue(value->info);
  captures_.push_back(value);
  return standIn = addInput(value->info);
}

void Graph::addOutput(Port port) {
  port.value = capture(port.value);
  addUses(port.value, 1);
  outputs_.push_back(std::move(port));
}

Value* Graph::constant(const Tensor& tensor) { return addValue(TensorInfo(tensor)); }

Value* Graph::scalar(double value, DType dtype) {
  if (dtype == DType::String) fail(ErrorCode::TypeMismatch, "expected numbers, got string");
  const Tensor tensor(dtype, {});
  kernels::convert(DType::Float64, &value, dtype, tensor.bytes().data(), 1);
  return constant(tensor);
}

Values Graph::add(OperatorPtr op, Values inputs, size_t outputCount) {
  Node node{nextNodeName(), std::move(op), std::move(inputs), {}};
  const auto arguments = infosOf(node.inputs);
  std::vector<TensorInfo> results(outputCount);
  propagate(*node.op, arguments, results);
  traceElements(*node.op, arguments, results);

  for (TensorInfo& result : results) node.outputs.push_back(addValue(std::move(result)));
  if (std::ranges::all_of(node.outputs, &Value::isConstant)) return node.outputs;

  for (Value*& input : node.inputs) input = capture(input);
  const Operator& added = *node.op;
  if (!mayHold(typeid(added))) operatorTypes_.push_back(&typeid(added));
  const auto position = nodes_.insert(cursor_ ? cursor_->position : nodes_.end(), std::move(node));
  Node& placed = *position;
  placed.position = position;
  for (Value* input : placed.inputs) addUses(input, 1);
  for (Value* output : placed.outputs) {
    // A node computes all of its outputs or none.
    output->info.setStorage(nullptr);
    output->producer = &placed;
  }
  return placed.outputs;
}

void Graph::define(const std::string& name, Value* value) {
  if (!names_.try_emplace(name, value).second) {
    fail(ErrorCode::InvalidModel, "the name \"", name, "\" is already in use");
  }
}

Value* Graph::find(const std::string& name) const {
  const auto found = names_.find(name);
  Value* value = found == names_.end() ? nullptr : found->second;
  redirect(value);
  return value;
}

Value* Graph::clone(const Value& source, const std::string& name) {
  Value* copy =
      source.isConstant() ? constant(source.info.tensor().clone()) : addValue(source.info);
  define(name, copy);
  return copy;
}

void Graph::rewrite(const std::function<Values(Node&)>& rule) {
  const size_t firstNewValue = values_.size();
  bool hasReplaced = false;
  for (auto next = nodes_.begin(); next != nodes_.end();) {
    Node& node = *next++;
    cursor_ = &node;
    if (hasReplaced) std::ranges::for_each(node.inputs, redirect);
    const Values replacements =
        withContext([&] { return node.label(); }, [&] { return rule(node); });
    if (replacements.empty()) continue;

    hasReplaced = true;
    for (size_t index = 0; index < replacements.size(); ++index) {
      Value* old = node.outputs[index];
      const auto uses = static_cast<ptrdiff_t>(old->uses);
      old->replacement = replacements[index];
      addUses(old->replacement, uses);
      addUses(old, -uses);
    }
    dropIfUnused(node.outputs[0]);
  }
  cursor_ = nullptr;
  for (Port& output : outputs_) redirect(output.value);
  // A rule may add values and then find no use for them.
  dropUnusedFrom(firstNewValue);
}

void Graph::rewriteValues(const std::function<Value*(Node&)>& rule) {
  rewrite([&](Node& node) {
    Value* replacement = rule(node);
    return replacement ? Values{replacement} : Values();
  });
}

void Graph::replaceInput(Node& node, size_t index, Value* value) {
  Value* old = std::exchange(node.inputs[index], value);
  addUses(value, 1);
  addUses(old, -1);
  dropIfUnused(old);
}

void Graph::dropIfUnused(Value* value) {
  if (!value || value->uses > 0) return;
  // A list and not recursion, because chains of nodes can be longer than the stack is deep.
  for (Values unused{value}; !unused.empty();) {
    value = unused.back();
    unused.pop_back();
    value->info.setStorage(nullptr);
    const Node* node = value->producer;
    if (!node || node->uses > 0) continue;
    for (Value* output : node->outputs) output->producer = nullptr;
    for (Value* input : node->inputs) {
      addUses(input, -1);
      if (input && input->uses == 0) unused.push_back(input);
    }
    nodes_.erase(node->position);
  }
}

void Graph::dropUnusedFrom(size_t firstValue) {
  for (size_t index = firstValue; index < values_.size(); ++index) dropIfUnused(&values_[index]);
}

}  // namespace lanewise
