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

bool isUnused(const Node& node) { return std::ranges::none_of(node.outputs, &Value::uses); }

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

Value* Graph::addValue(TensorInfo info) {
  LoadBudget::spend(uint64_t{sizeof(Value)} + nodeName_.size() + hollowSize(info));
  // Naming what is unknown lets later nodes see that they share it.
  for (Dim& dim : info.dims) {
    if (dim.isUnknown() && !info.isSequence && family_->lastSymbol < Dim::kLastSymbol) {
      dim = Dim::symbol(++family_->lastSymbol);
    }
  }
  return &values_.emplace_back(Value{.info = std::move(info), .depth = depth_});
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
  ++port.value->uses;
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
  Node node{nodeName_, std::move(op), std::move(inputs), {}};
  const auto arguments = infosOf(node.inputs);
  std::vector<TensorInfo> results(outputCount);
  propagate(*node.op, arguments, results);
  traceElements(*node.op, arguments, results);

  for (TensorInfo& result : results) node.outputs.push_back(addValue(std::move(result)));
  if (std::ranges::all_of(node.outputs, &Value::isConstant)) return node.outputs;

  for (Value*& input : node.inputs) input = capture(input);
  Node& placed = *nodes_.insert(cursor_.value_or(nodes_.end()), std::move(node));
  for (Value* input : placed.inputs) {
    if (input) ++input->uses;
  }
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
  const size_t valueCount = values_.size();
  bool hasReplaced = false;
  for (auto position = nodes_.begin(); position != nodes_.end(); ++position) {
    Node& node = *position;
    cursor_ = position;
    nodeName_ = node.name;
    for (Value*& input : node.inputs) redirect(input);
    const Values replacements =
        withContext([&] { return node.label(); }, [&] { return rule(node); });
    if (replacements.empty()) continue;

    hasReplaced = true;
    for (size_t index = 0; index < replacements.size(); ++index) {
      Value& old = *node.outputs[index];
      old.replacement = replacements[index];
      old.replacement->uses += std::exchange(old.uses, 0);
    }
    // Releasing a borrowed use retires the node.
    ++node.outputs[0]->uses;
    release(node.outputs[0]);
  }
  cursor_.reset();
  for (Port& output : outputs_) redirect(output.value);
  // Most passes find nothing in most graphs, and walking a large one is slow.
  if (hasReplaced || values_.size() > valueCount) removeDeadCode();
}

void Graph::rewriteValues(const std::function<Value*(Node&)>& rule) {
  rewrite([&](Node& node) {
    Value* replacement = rule(node);
    return replacement ? Values{replacement} : Values();
  });
}

void Graph::replaceInput(Node& node, size_t index, Value* value) {
  if (value) ++value->uses;
  release(std::exchange(node.inputs[index], value));
}

void Graph::release(Value* value) {
  // A list and not recursion, because chains of nodes can be longer than the stack is deep.
  for (Values released{value}; !released.empty();) {
    value = released.back();
    released.pop_back();
    if (!value || --value->uses > 0) continue;
    value->info.setStorage(nullptr);
    if (value->producer && isUnused(*value->producer)) retire(*value->producer, released);
  }
}

void Graph::retire(Node& node, Values& released) {
  released.append_range(std::exchange(node.inputs, {}));
  for (Value* output : node.outputs) output->producer = nullptr;
}

void Graph::removeDeadCode() {
  for (Node& node : std::views::reverse(nodes_)) {
    if (!isUnused(node)) continue;
    Values released;
    retire(node, released);
    for (Value* input : released) release(input);
  }
  nodes_.remove_if(isUnused);
  for (Value& value : values_) {
    if (value.uses == 0) value.info.setStorage(nullptr);
  }
}

}  // namespace lanewise
