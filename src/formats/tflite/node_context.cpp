#include "formats/tflite/node_context.h"

namespace lanewise::tflite {

Value* NodeContext::activate(Value* x, schema::Activation activation) const {
  const auto clamped = [&](double low, double high) {
    return combine(Function::Minimum, combine(Function::Maximum, x, low), high);
  };
  switch (activation) {
    case schema::Activation::None: return x;
    case schema::Activation::Relu: return apply(Function::Relu, x);
    case schema::Activation::ReluMinus1To1: return clamped(-1, 1);
    case schema::Activation::Relu6: return clamped(0, 6);
    case schema::Activation::Tanh: return apply(Function::Tanh, x);
  }
  fail(ErrorCode::Unsupported, "fused activation ", std::to_underlying(activation),
       " is not supported");
}

}  // namespace lanewise::tflite
