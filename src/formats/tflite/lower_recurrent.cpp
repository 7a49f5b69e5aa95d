// The recurrent operators. Each keeps its state in inputs that are variables, and writes to those.

#include "formats/recurrent_layer.h"
#include "formats/tflite/integer_lstm.h"
#include "formats/tflite/lowerings.h"
#include "formats/tflite/tensors.h"

namespace lanewise::tflite {
namespace {

void assign(const NodeContext& node, size_t input, Value* value) {
  if (!node.inputTensor(input).is_variable()) {
    fail(ErrorCode::InvalidModel, "input ", input, " holds its state, so it must be a variable");
  }
  const int64_t index = node.inputIndex(input);
  node.scope.define(index, node.scope.quantized(index, value));
}

ops::Chain stepsOf(schema::Activation activation) {
  switch (activation) {
    case schema::Activation::None: return {{Function::Affine, 1, 0}};
    case schema::Activation::Relu: return {{Function::Relu}};
    case schema::Activation::ReluMinus1To1: return {{Function::Clamp, -1, 1}};
    case schema::Activation::Relu6: return {{Function::Clamp, 0, 6}};
    case schema::Activation::Tanh: return {{Function::Tanh}};
  }
  fail(ErrorCode::Unsupported, "activation ", std::to_underlying(activation), " is not supported");
}

/// Where the tensors of one direction stand among an operator's inputs.
struct Direction {
  size_t weights;
  size_t state;
  /// For a second input to a bidirectional layer, and for an LSTM's layer normalisation.
  size_t auxiliaryWeights = kAbsent;
  size_t normScales = kAbsent;
  bool reverse = false;

  static constexpr size_t kAbsent = 1U << 16U;
};

constexpr Direction kRnn{.weights = 1, .state = 4};
constexpr Direction kLstm{.weights = 1, .state = 18, .normScales = 20};

/// Runs one direction over [steps, batch, features].
using Layer = std::function<Term(Term x, const Direction&)>;

Layer rnn(const NodeContext& node, schema::Activation activation) {
  return [&node, activation](Term x, const Direction& at) {
    Term inputWeights = node[at.weights];
    if (node.optionalInput(at.auxiliaryWeights)) {
      inputWeights = inputWeights.concat(node[at.auxiliaryWeights], 1);
    }
    const Values results =
        recurrentLayer(x, {.reverse = at.reverse, .activations = {stepsOf(activation)}},
                       {inputWeights, node[at.weights + 1], node[at.weights + 2], node[at.state]});
    assign(node, at.state, results[1]);
    return node.term(results[0]);
  };
}

/// Joins the tensors of an LSTM's gates, which the file has in the order input, forget, candidate,
/// output; there is no peephole for the candidate. Null if they are absent.
///
/// Without tensors of its own, the input gate is one minus the forget gate. That is the sigmoid of
/// the negated argument, which `coupling` times the forget gate's tensors gives.
Value* joinGates(const NodeContext& node, size_t first, size_t count = 4, double coupling = -1) {
  if (!node.optionalInput(first + 1)) return nullptr;
  const Term forget = node[first + 1];
  Values gates{node.optionalInput(first) ? node[first] : forget * coupling, node[first + count - 1],
               forget};
  if (count == 4) gates.push_back(node[first + 2]);
  return node.concat(std::move(gates), 0);
}

ops::RecurrentAttributes lstmAttributes(const auto& options) {
  const auto bound = [](double clip) { return clip > 0 ? std::optional(clip) : std::nullopt; };
  const ops::Chain steps = stepsOf(options.activation());
  return {.cell = ops::Cell::Lstm,
          .activations = {ops::Chain{{Function::Sigmoid}}, steps, steps},
          .cellClip = bound(options.cell_clip()),
          .projectionClip = bound(options.projection_clip()),
          .epsilon = 1e-8};
}

/// A quantised LSTM that is computed in floats still holds its state in integers at every step.
void limitState(const NodeContext& node, size_t state, bool normalizes,
                ops::RecurrentAttributes& attributes) {
  if (const auto cell = quantizationOf(node.inputTensor(state + 1))) {
    const double largest = INT16_MAX * cell->scales[0];
    attributes.cellClip = std::min(attributes.cellClip.value_or(largest), largest);
    // The gates are summed in 16 bits with 12 after the point, the input's share first. Layer
    // normalisation has scales of its own.
    if (!normalizes) attributes.driveClip = attributes.gateClip = 8;
  }
  if (const auto hidden = quantizationOf(node.inputTensor(state))) {
    const double scale = hidden->scales[0];
    const auto zero = static_cast<double>(hidden->zeroPoints[0]);
    const double half = node.stored(state).dtype() == DType::Int16 ? 1U << 15U : 1U << 7U;
    attributes.hiddenSteps = {{Function::Affine, 1 / scale, 0},
                              {Function::Round},
                              {Function::Clamp, -half - zero, half - 1 - zero},
                              {Function::Affine, scale, 0}};
  }
}

Layer lstm(const NodeContext& node, const ops::RecurrentAttributes& shared) {
  return [&node, shared](Term x, const Direction& at) {
    if (const auto cell =
            at.state == kLstm.state ? integerCellOf(node, shared.cellClip) : std::nullopt) {
      const Values results = integerLstm(node, *cell, x);
      for (const size_t part : {0, 1}) assign(node, at.state + part, results[1 + part]);
      return node.term(results[0]);
    }
    enum Offset : uint8_t { Recurrent = 4, Peepholes = 8, Biases = 11, Projection = 15 };
    // Only the input gate may be absent.
    node.input(at.weights + 1);
    node.input(at.weights + Recurrent + 1);
    Value* inputWeights = joinGates(node, at.weights);
    if (Value* auxiliary = joinGates(node, at.auxiliaryWeights)) {
      inputWeights = node.concat({inputWeights, auxiliary}, 1);
    }
    ops::RecurrentAttributes attributes = shared;
    attributes.reverse = at.reverse;
    limitState(node, at.state, node.optionalInput(at.normScales + 1) != nullptr, attributes);
    const Term batch = x.dim(1);
    const Values results =
        recurrentLayer(x, attributes,
                       {.inputWeights = inputWeights,
                        .recurrentWeights = joinGates(node, at.weights + Recurrent),
                        .bias = joinGates(node, at.weights + Biases),
                        .initialHidden = node[at.state].reshape({batch, -1}),
                        .initialCell = node[at.state + 1].reshape({batch, -1}),
                        .peepholes = joinGates(node, at.weights + Peepholes, 3),
                        .projection = node.optionalInput(at.weights + Projection),
                        .normScale = joinGates(node, at.normScales, 4, 1),
                        .productBias = node.optionalInput(at.weights + Projection + 1)});
    for (const size_t part : {0, 1}) {
      assign(node, at.state + part, node.reshape(results[1 + part], node[at.state + part].shape()));
    }
    return node.term(results[0]);
  };
}

Term oneStep(const NodeContext& node, const Layer& layer, const Direction& direction) {
  return layer(node[0].unsqueeze({0}), direction).squeeze({0});
}

Term overSequence(Term x, bool timeMajor, const Layer& layer, const Direction& direction) {
  return timeMajor ? layer(x, direction) : layer(x.moveAxis(0, 1), direction).moveAxis(0, 1);
}

/// A second input joins the first if it has weights, and otherwise feeds the backward direction.
Values bothWays(const NodeContext& node, const auto& options, const Layer& layer, size_t auxiliary,
                const Direction& forward, const Direction& backward) {
  std::array inputs{node[0], node[0]};
  if (node.optionalInput(auxiliary)) {
    inputs[1] = node[auxiliary];
    // Past the first, which an LSTM may leave out.
    if (node.optionalInput(forward.auxiliaryWeights + 1)) inputs.fill(node[0].concat(inputs[1], 2));
  }
  const Values outputs{overSequence(inputs[0], options.time_major(), layer, forward),
                       overSequence(inputs[1], options.time_major(), layer, backward)};
  return options.merge_outputs() ? Values{node.concat(outputs, 2)} : outputs;
}

Lowered lowerRnn(const NodeContext& node) {
  return oneStep(node, rnn(node, node.require(node.op.options_as_Rnn()).activation()), kRnn);
}

Lowered lowerSequenceRnn(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_SequenceRnn());
  return overSequence(node[0], options.time_major(), rnn(node, options.activation()), kRnn);
}

Lowered lowerBidirectionalRnn(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_BidirectionalRnn());
  return bothWays(node, options, rnn(node, options.activation()), 9,
                  {.weights = 1, .state = 4, .auxiliaryWeights = 10},
                  {.weights = 5, .state = 8, .auxiliaryWeights = 11, .reverse = true});
}

Lowered lowerLstm(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_Lstm());
  if (options.kernel_type() != 0) fail(ErrorCode::Unsupported, "the BASIC kernel is not supported");
  return oneStep(node, lstm(node, lstmAttributes(options)), kLstm);
}

Lowered lowerSequenceLstm(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_SequenceLstm());
  return overSequence(node[0], options.time_major(), lstm(node, lstmAttributes(options)), kLstm);
}

Lowered lowerBidirectionalLstm(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_BidirectionalLstm());
  return bothWays(node, options, lstm(node, lstmAttributes(options)), 39,
                  {.weights = 1, .state = 35, .auxiliaryWeights = 40},
                  {.weights = 18, .state = 37, .auxiliaryWeights = 44, .reverse = true});
}

/// Each filter weighs its last few features, which the state holds, and `rank` filters make a unit.
Lowered lowerSvdf(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_Svdf());
  const Term batch = node[0].dim(0);
  const Term features = node[0].matMul(node[1].transpose({1, 0})).unsqueeze({-1});
  const Term memory = node[4].reshape({batch, node[2].shape()}).slice(2, 1).concat(features, 2);
  assign(node, 4, memory.reshape({node[4].shape()}));
  const Term units =
      (memory * node[2]).reshape({batch, -1, node[2].dim(1) * options.rank()}).sum({2}, false);
  return node.activate(units.plus(node.optionalInput(3)), &options);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"BIDIRECTIONAL_SEQUENCE_LSTM", lowerBidirectionalLstm},
    {"BIDIRECTIONAL_SEQUENCE_RNN", lowerBidirectionalRnn},
    {"LSTM", lowerLstm},
    {"RNN", lowerRnn},
    {"SVDF", lowerSvdf},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", lowerSequenceLstm},
    {"UNIDIRECTIONAL_SEQUENCE_RNN", lowerSequenceRnn},
});

}  // namespace

std::span<const Lowering> recurrentLowerings() { return kLowerings; }

}  // namespace lanewise::tflite
