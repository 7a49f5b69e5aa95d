#include "formats/tflite/node_context.h"

#include "formats/tflite/tensors.h"
#include "ops/dynamic_rounding.h"

namespace lanewise::tflite {

int64_t NodeContext::inputIndex(size_t input) const {
  this->input(input);
  return op.inputs()->Get(input);
}

const schema::Tensor& NodeContext::outputTensor(size_t output) const {
  return scope.tensorAt(op.outputs()->Get(checkedIndex(output, outputCount, "output")));
}

Term NodeContext::asOutput(Value* x, size_t output) const {
  return term(x).cast(dtypeOf(outputTensor(output)));
}

Term NodeContext::factorOf(size_t weights, Term x, int64_t firstAxis) const {
  if (!isFloat(dtypeOf(outputTensor())) || isFloat(stored(weights).dtype())) return x;
  return isFloat(x.dtype()) ? x.then(make<ops::DynamicRounding>({firstAxis})) : x;
}

NodeContext::Integers NodeContext::constantIntegers(size_t input, std::string_view what) const {
  auto values = this->input(input)->info.integers();
  if (!values) fail(ErrorCode::Unsupported, what, " that is not constant is not supported");
  return std::move(*values);
}

int64_t NodeContext::constantAxis(size_t input) const {
  const Integers axes = constantIntegers(input, "an axis");
  if (axes.size() != 1) fail(ErrorCode::InvalidModel, "expected one axis, got ", axes);
  return axes[0];
}

Term NodeContext::activate(Value* x, schema::Activation activation) const {
  switch (activation) {
    case schema::Activation::None: return term(x);
    case schema::Activation::Relu: return term(x).apply(Function::Relu);
    case schema::Activation::ReluMinus1To1: return term(x).max(-1).min(1);
    case schema::Activation::Relu6: return term(x).max(0).min(6);
    case schema::Activation::Tanh: return term(x).apply(Function::Tanh);
  }
  fail(ErrorCode::Unsupported, "fused activation ", std::to_underlying(activation),
       " is not supported");
}

}  // namespace lanewise::tflite
