#include "formats/tflite/scope.h"

#include "formats/tflite/lowerings.h"
#include "formats/tflite/tensors.h"
#include "ops/quantize.h"

namespace lanewise::tflite {
namespace {

/// The inputs of Quantize and Dequantize.
Values scalingInputs(Graph& graph, Value* x, const Quantization& quantization) {
  const Shape shape = quantization.axis ? Shape{quantization.scales.size()} : Shape();
  const Tensor scales(DType::Float32, shape);
  const Tensor zeroPoints(DType::Int32, shape);
  std::ranges::copy(quantization.scales, scales.elements<float>().begin());
  std::ranges::copy(quantization.zeroPoints, zeroPoints.elements<int32_t>().begin());
  return {x, graph.constant(scales), graph.constant(zeroPoints)};
}

}  // namespace

Scope::Scope(Importer& importer, int64_t subgraph, Graph& graph, Values& state)
    : importer(importer),
      graph(graph),
      state(state),
      subgraph_(importer.file.subgraph(subgraph)),
      values_(countOf(subgraph_.tensors())) {
  LoadBudget::spend(values_.size() * sizeof(Value*));
}

decltype(auto) Scope::withTensor(int64_t index, const auto& action) const {
  const schema::Tensor& tensor = tensorAt(index);
  return withContext(
      [&] { return join({"tensor \"", flatbuffers::GetString(tensor.name()), "\""}); },
      [&] { return action(tensor); });
}

Value* Scope::valueOf(int64_t index) {
  return withTensor(index, [&](const schema::Tensor& tensor) {
    if (tensor.is_variable()) return state[importer.variables.slotOf(tensor)];
    Value*& value = values_[static_cast<size_t>(index)];
    if (!value) value = graph.constant(importer.constants.read(tensor));
    return value;
  });
}

void Scope::define(int64_t index, Value* value) {
  withTensor(index, [&](const schema::Tensor& tensor) {
    if (isNarrow(tensor) && !value->isConstant()) {
      fail(ErrorCode::Unsupported, "only weights may have fewer than 8 bits");
    }
    if (tensor.is_variable()) {
      assign(importer.variables.slotOf(tensor), value);
    } else if (std::exchange(values_[static_cast<size_t>(index)], value)) {
      fail(ErrorCode::InvalidModel, "it is defined twice");
    }
  });
}

void Scope::assign(size_t slot, Value* value) {
  if (const DType dtype = state[slot]->info.dtype; dtype != value->info.dtype) {
    fail(ErrorCode::InvalidModel, "a variable of ", dtype, " cannot hold ", value->info);
  }
  state[slot] = value;
}

Value* Scope::dequantized(int64_t index, Value* stored) {
  const schema::Quantization* stated = tensorAt(index).quantization();
  if (const auto* blocks = stated ? stated->details_as_Blocks() : nullptr) {
    Value* scales = ops::Builder(graph).cast(valueOf(blocks->scales()), DType::Float32);
    return graph.add(
        make<ops::Dequantize>({.axis = -1, .blockSize = blocks->block_size()}),
        {stored, scales, blocks->zero_points() < 0 ? nullptr : valueOf(blocks->zero_points())});
  }
  const auto quantization = withTensor(index, quantizationOf);
  if (!quantization) return stored;
  return graph.add(make<ops::Dequantize>({.axis = quantization->axis.value_or(0)}),
                   scalingInputs(graph, stored, *quantization));
}

Value* Scope::quantized(int64_t index, Value* real) const {
  const auto quantization = withTensor(index, quantizationOf);
  if (!quantization || !isFloat(real->info.dtype)) return real;
  return graph.add(make<ops::Quantize>({.to = dtypeOf(tensorAt(index)),
                                        .axis = quantization->axis.value_or(0),
                                        .ties = ops::Ties::AwayFromZero}),
                   scalingInputs(graph, real, *quantization));
}

void Scope::lowerOperators() {
  for (const schema::Operator* op : itemsOf(subgraph_.operators())) lower(*op);
}

void Scope::lower(const schema::Operator& op) {
  const std::string& type = importer.file.typeOf(op);
  const std::vector<int64_t> outputs = toIntegers(op.outputs());
  const std::string name =
      outputs.empty() ? type : flatbuffers::GetString(tensorAt(outputs[0]).name());
  graph.nameNodes(name);
  const auto lowerIt = [&] {
    const auto [lowering, movesStored] = loweringOf(type);
    Values inputs;
    for (const int64_t index : toIntegers(op.inputs())) {
      Value* stored = index == -1 ? nullptr : valueOf(index);
      inputs.push_back(!stored || movesStored ? stored : dequantized(index, stored));
    }
    const Lowered results = lowering->lower({*this, inputs, op});
    for (size_t at = 0; at < outputs.size(); ++at) {
      define(outputs[at], quantized(outputs[at], results.output(at)));
    }
  };
  withContext([&] { return nodeLabel(name, type); }, lowerIt);
}

Values Scope::call(int64_t subgraph, Graph& target, const Values& inputs,
                   Values& targetState) const {
  const NestingLevel level;
  Scope callee(importer, subgraph, target, targetState);
  importer.expansion.add(countOf(callee.subgraph_.operators()));
  const std::vector<int64_t> parameters = toIntegers(callee.subgraph_.inputs());
  if (parameters.size() != inputs.size()) {
    fail(ErrorCode::InvalidModel, "subgraph ", subgraph, " takes ", parameters.size(),
         " inputs, not ", inputs.size());
  }
  for (size_t at = 0; at < inputs.size(); ++at) callee.define(parameters[at], inputs[at]);
  callee.lowerOperators();
  Values outputs;
  for (const int64_t index : toIntegers(callee.subgraph_.outputs())) {
    outputs.push_back(callee.valueOf(index));
  }
  return outputs;
}

}  // namespace lanewise::tflite
