#include "formats/onnx/attributes.h"

#include "base/error.h"
#include "formats/onnx/tensor_proto.h"

namespace lanewise::onnx {

Integers integersOf(const NodeContext& node, std::string_view name) {
  return node.list(name).value_or(Integers());
}

std::span<const float> floatsOf(const NodeContext& node, std::string_view name) {
  const Attribute* attribute = node.find(name);
  return attribute ? attribute->floats : std::span<const float>();
}

std::span<const std::string> stringsOf(const NodeContext& node, std::string_view name) {
  const Attribute* attribute = node.find(name);
  return attribute ? attribute->strings : std::span<const std::string>();
}

std::optional<Tensor> tensorOf(const NodeContext& node,
                               std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const Attribute* given = node.find(name);
    if (!given) continue;
    if (given->tensor) return parseTensor(*given->tensor).tensor;
    if (!given->integers.empty()) return Tensor::vectorOf(given->integers);
    if (!given->floats.empty()) return Tensor::vectorOf(given->floats);
    if (!given->strings.empty()) return stringTensor({given->strings.size()}, given->strings);
  }
  return std::nullopt;
}

Term constantOf(const NodeContext& node, std::initializer_list<std::string_view> names) {
  const auto tensor = tensorOf(node, names);
  if (!tensor) failMissing(*names.begin());
  return node.term(node.graph.constant(*tensor)).ofRank(1);
}

int64_t countOf(const NodeContext& node, std::string_view name, std::optional<int64_t> fallback) {
  const int64_t count = node.integer(name, fallback);
  if (count < 1 || std::cmp_greater(count, kMaxSize)) {
    fail(ErrorCode::InvalidModel, "expected ", name, " from 1 to ", kMaxSize, ", got ", count);
  }
  return count;
}

DType dtypeOf(const NodeContext& node, std::string_view name, DType fallback) {
  return node.find(name) ? toDType(node.integer(name)) : fallback;
}

ops::WindowAttributes windowOf(const NodeContext& node) {
  using enum ops::AutoPad;
  constexpr std::array kAutoPads{Explicit, SameUpper, SameLower, Explicit};
  const size_t autoPad =
      node.choiceIndex("auto_pad", {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"});
  return {.strides = integersOf(node, "strides"),
          .dilations = integersOf(node, "dilations"),
          .pads = autoPad == 0 ? integersOf(node, "pads") : Integers(),
          .autoPad = kAutoPads[autoPad],
          .ceilMode = node.flag("ceil_mode")};
}

Term fusedActivation(const NodeContext& node, Term x, std::span<const float> parameters) {
  using enum Function;
  constexpr std::array kActivations{Relu,      Tanh, Sigmoid,     Softplus, HardSwish,
                                    LeakyRelu, Elu,  HardSigmoid, Clamp};
  if (!node.find("activation")) return x;
  const auto parameter = [&](size_t index) {
    return index < parameters.size() ? parameters[index] : 0;
  };
  return x.apply(kActivations[node.choiceIndex(
                     "activation", {"Relu", "Tanh", "Sigmoid", "Softplus", "HardSwish", "LeakyRelu",
                                    "Elu", "HardSigmoid", "Clip"})],
                 parameter(0), parameter(1));
}

void refuseInput(const NodeContext& node, size_t index, std::string_view name) {
  if (node.optionalInput(index)) {
    fail(ErrorCode::Unsupported, "the input ", name, " is not supported");
  }
}

}  // namespace lanewise::onnx
