#include "base/error.h"
#include "formats/onnx/attributes.h"
#include "formats/onnx/lowerings.h"
#include "formats/recurrent_layer.h"

namespace lanewise::onnx {
namespace {

using enum Function;
using ops::Cell;
using ops::Chain;

/// Reads a node's activations in turn. Each takes an alpha or a beta only if it has one.
class Activations {
 public:
  explicit Activations(const NodeContext& node)
      : names_(stringsOf(node, "activations")),
        alphas_(floatsOf(node, "activation_alpha")),
        betas_(floatsOf(node, "activation_beta")) {}

  Chain next(std::string_view fallback) {
    std::string name(take(names_, fallback));
    for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
    if (name == "sigmoid") return {{Sigmoid}};
    if (name == "tanh") return {{Tanh}};
    if (name == "relu") return {{Relu}};
    if (name == "softplus") return {{Softplus}};
    if (name == "softsign") return {{Abs}, {Affine, 1, 1}, {.function = Divide, .swapped = true}};
    if (name == "affine") return {{Affine, alpha(1), beta(0)}};
    if (name == "elu") return {{Elu, alpha(1)}};
    if (name == "leakyrelu") return {{LeakyRelu, alpha(0.01F)}};
    if (name == "hardsigmoid") return {{HardSigmoid, alpha(0.2F), beta(0.5)}};
    if (name == "scaledtanh") return {{Affine, beta(1)}, {Tanh}, {Affine, alpha(1)}};
    if (name == "thresholdedrelu") return {{Affine, 1, -alpha(1)}, {Sign}, {Relu}, {Multiply}};
    fail(ErrorCode::Unsupported, "the activation \"", name, "\" is not supported");
  }

 private:
  template <class T, class Result>
  static Result take(std::span<const T>& list, Result fallback) {
    return list.empty() ? fallback : std::exchange(list, list.subspan(1)).front();
  }
  double alpha(double fallback) { return take(alphas_, fallback); }
  double beta(double fallback) { return take(betas_, fallback); }

  std::span<const std::string> names_;
  std::span<const float> alphas_;
  std::span<const float> betas_;
};

RecurrentTensors tensorsOf(const NodeContext& node, Cell cell, size_t direction,
                           size_t directions) {
  const auto part = [&](size_t index, int64_t axis = 0) -> Value* {
    if (!node.optionalInput(index)) return nullptr;
    return (directions == 1 ? node[index] : node[index].split(axis, directions)[direction])
        .squeeze({axis});
  };
  const int64_t stateAxis = node.flag("layout") ? 1 : 0;
  RecurrentTensors tensors{.inputWeights = node.required(part(1), "W"),
                           .recurrentWeights = node.required(part(2), "R"),
                           .initialHidden = part(5, stateAxis),
                           .lengths = node.optionalInput(4)};
  if (cell == Cell::Lstm) {
    tensors.initialCell = part(6, stateAxis);
    tensors.peepholes = part(7);
  }
  if (Value* biases = part(3)) {
    std::vector<Term> halves = node.term(biases).widened().split(0, 2);
    if (cell == Cell::Gru) {
      // The candidate's recurrent bias may lie inside the reset, so it stays apart.
      const std::vector<Term> gates = halves[1].split(0, 3);
      tensors.productBias = gates[2];
      halves[1] = gates[0].concat(gates[1], 0).pad(0, 0, gates[2].dim(0));
    }
    tensors.bias = halves[0] + halves[1];
  }
  return tensors;
}

Lowered lowerRecurrent(const NodeContext& node, Cell cell,
                       std::initializer_list<std::string_view> defaultActivations) {
  const size_t direction = node.choiceIndex("direction", {"forward", "reverse", "bidirectional"});
  const size_t directions = direction == 2 ? 2 : 1;
  const bool batchFirst = node.flag("layout");
  const Term x = batchFirst ? node[0].transpose({1, 0, 2}) : node[0];

  Activations activations(node);
  Values outputs;
  for (size_t index = 0; index < directions; ++index) {
    ops::RecurrentAttributes layer{.cell = cell,
                                   .reverse = direction == 1 || index == 1,
                                   .coupled = node.flag("input_forget"),
                                   .resetsProduct = node.flag("linear_before_reset")};
    if (node.find("hidden_size")) layer.units = toSize(countOf(node, "hidden_size"));
    if (node.find("clip")) layer.gateClip = node.real("clip");
    std::ranges::transform(defaultActivations, layer.activations.begin(),
                           [&](std::string_view name) { return activations.next(name); });
    const Values results = recurrentLayer(x, layer, tensorsOf(node, cell, index, directions));
    outputs.resize(results.size());
    for (size_t output = 0; output < results.size(); ++output) {
      const Term next = node.term(results[output]).unsqueeze({-3});
      outputs[output] = index == 0 ? next : node.term(outputs[output]).concat(next, -3);
    }
  }
  if (batchFirst) {
    for (Value*& output : outputs) output = node.term(output).moveAxis(-2, 0);
  }
  return outputs;
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"GRU",
     [](const NodeContext& node) { return lowerRecurrent(node, Cell::Gru, {"Sigmoid", "Tanh"}); }},
    {"LSTM",
     [](const NodeContext& node) {
       return lowerRecurrent(node, Cell::Lstm, {"Sigmoid", "Tanh", "Tanh"});
     }},
    {"RNN", [](const NodeContext& node) { return lowerRecurrent(node, Cell::Simple, {"Tanh"}); }},
});

}  // namespace

std::span<const Lowering> recurrentLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
