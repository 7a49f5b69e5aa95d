#include <cmath>

#include "ops/builder.h"
#include "ops/conv.h"
#include "ops/integer_product.h"
#include "ops/matmul.h"
#include "ops/pool.h"
#include "ops/quantize.h"
#include "passes/fold_constants.h"
#include "passes/match.h"
#include "passes/quantization.h"
#include "passes/quantized_match.h"

namespace lanewise::passes {
namespace {

using ops::IntegerProduct;
using enum IntegerProduct::Input;

/// The most products of two bytes that an int32 sum is sure to hold.
constexpr int64_t kMaxDepth = INT32_MAX / (UINT8_MAX * UINT8_MAX);

/// The node that computes `value` as an integer product of that dtype, for one user.
const Node* productOf(const Value* value, DType dtype) {
  const bool matches = value->producedBy<IntegerProduct>() && value->info.dtype == dtype &&
                       value->uses == 1 && value->producer->inputs[Weights]->info.rank() > 1;
  return matches ? value->producer : nullptr;
}

/// A bias in steps of the sums, which is how quantisers store it. Nothing if that would move a
/// result by a part of `resultScale` that matters, or could overflow a sum.
std::optional<Tensor> integerBias(const Value* bias, const Node& sums, float resultScale) {
  const auto biases = bias->info.numbers();
  const auto scales = sums.inputs[Scales]->info.numbers();
  const Dim columns = sums.outputs[0]->info.dims.back();
  const Dim weights = product(sums.inputs[Weights]->info.dims);
  if (!biases || !scales || !columns.isNumber() || columns == 0 || !weights.isNumber()) return {};
  const int64_t room = INT32_MAX - weights.number() / columns.number() * UINT8_MAX * UINT8_MAX;
  Tensor steps(DType::Int32, {toSize(columns)});
  for (size_t column = 0; column < steps.size(); ++column) {
    const double scale = (*scales)[column % scales->size()];
    const double exact = (*biases)[column % biases->size()];
    const double whole = std::nearbyint(exact / scale);
    const bool fits = std::abs(whole) <= static_cast<double>(room) &&
                      std::abs(whole * scale - exact) <= resultScale / 128;
    if (!fits) return {};
    steps.elements<int32_t>()[column] = static_cast<int32_t>(whole);
  }
  return steps;
}

class Fuser : ops::Builder {
 public:
  using Builder::Builder;

  Value* rewrite(const Node& node) const {
    if (node.as<ops::MatMul>() || node.as<ops::Conv>()) return fromDequantized(node);
    if (node.as<ops::Pool>() || node.as<ops::Reduce>()) return fromAverage(node);
    if (nodeOf(node.outputs[0], Function::Multiply)) return withScales(node);
    const auto rounded = roundedBy(node);
    return rounded ? withRounding(*rounded) : nullptr;
  }

 private:
  Value* folded(Function function, Value* a, Value* b) const {
    return addFolded(graph, ops::pointwise(function), {a, b});
  }

  /// The zero point of a Dequantize, in the dtype of its data.
  Value* zeroPointOf(const Node& dequantize) const {
    Value* given = dequantize.optionalInput(2);
    const DType dtype = dequantize.inputs[0]->info.dtype;
    if (!given || given->info.dtype == dtype) return given;
    return addFolded(graph, make<ops::Cast>({dtype}), {given});
  }

  Value* multiply(OperatorPtr real, const Node& activations, Value* weights, Value* zeroPoints,
                  Value* scales) const {
    return graph.add(std::make_shared<IntegerProduct>(std::move(real)),
                     {activations.inputs[0], weights, zeroPointOf(activations), zeroPoints,
                      folded(Function::Multiply, cast(activations.inputs[1], DType::Float32),
                             cast(scales, DType::Float32)),
                      nullptr});
  }

  /// A product of two dequantised operands, whose scales do not vary along the sums.
  Value* fromDequantized(const Node& node) const {
    const auto* rounding = node.inputs[0]->producedBy<ops::DynamicRounding>();
    const Node* activations = dequantizedBytes(node.inputs[0]);
    const Node* weights = dequantizedBytes(node.inputs[1]);
    const bool areBytes = rounding || (activations && hasOneScale(*activations));
    if (!areBytes || !weights || node.inputs.size() > 2) return nullptr;
    const Dims& dims = node.inputs[1]->info.dims;
    const bool isConv = node.as<ops::Conv>() != nullptr;
    if (dims.size() < 2) return nullptr;
    const Dim depth = isConv ? product(std::span(dims).subspan(1)) : dims[dims.size() - 2];
    const auto* scaling = weights->as<ops::Dequantize>();
    const bool scalesColumns = hasOneScale(*weights) || (scaling->blockSize == 0 &&
                                                         resolveAxis(scaling->axis, dims.size()) ==
                                                             (isConv ? 0 : dims.size() - 1));
    if (!scalesColumns || !depth.isNumber() || depth.number() > kMaxDepth) return nullptr;
    if (!rounding) {
      return multiply(node.op, *activations, weights->inputs[0], zeroPointOf(*weights),
                      weights->inputs[1]);
    }
    // A single weight for each result makes a depthwise convolution, whose runs cannot be pixels.
    if ((!isConv && dims.size() > 2) || depth.number() <= 1) return nullptr;
    const auto op = std::make_shared<IntegerProduct>(node.op);
    op->dynamic = *rounding;
    return graph.add(op,
                     {node.inputs[0]->producer->inputs[0], weights->inputs[0], nullptr,
                      zeroPointOf(*weights), cast(weights->inputs[1], DType::Float32), nullptr});
  }

  /// An average over a small window is a depthwise convolution with weights of one.
  Value* fromAverage(const Node& node) const {
    constexpr int64_t kMaxTaps = 256;
    const Node* image = dequantizedBytes(node.inputs[0]);
    const Dims& dims = node.inputs[0]->info.dims;
    if (!image || !hasOneScale(*image) || dims.size() != 4) return nullptr;
    Dims ones{dims[3], dims[1], dims[2], 1};
    ops::WindowAttributes window;
    const auto* reduce = node.as<ops::Reduce>();
    if (reduce) {
      const auto axes = reduce->reducedAxes(infosOf(node.inputs));
      if (!reduce->mean || reduce->promoted || axes != Axes{1, 2}) return nullptr;
    } else {
      const ops::Pool& pool = *node.as<ops::Pool>();
      window = pool.window;
      const bool isPadded = window.autoPad != ops::AutoPad::Explicit ||
                            std::ranges::any_of(window.pads, std::identity());
      const bool countsAllTaps = pool.pooling == ops::Pooling::AverageWithPadding ||
                                 (pool.pooling == ops::Pooling::Average && !isPadded);
      if (!countsAllTaps || window.ceilMode) return nullptr;
      std::ranges::copy(pool.kernel, &ones[1]);
    }
    const Dim taps = ones[1] * ones[2];
    if (!product(ones).isNumber() || product(ones) == 0 || taps.number() > kMaxTaps) return nullptr;

    const Tensor weights(DType::Int8, toShape(ones));
    std::ranges::fill(weights.elements<int8_t>(), 1);
    Value* means =
        multiply(make<ops::Conv>({window, dims[3].number()}), *image, graph.constant(weights),
                 nullptr, graph.scalar(1 / static_cast<double>(taps.number()), DType::Float32));
    return reduce && !reduce->keepDims ? reshape(means, integers({-1, dims[3].number()})) : means;
  }

  /// int32 sums that are cast to floats and scaled, as in dynamic quantisation.
  Value* withScales(const Node& node) const {
    for (const size_t index : {0, 1}) {
      const Value* floats = node.inputs[index];
      if (!floats->producedBy<ops::Cast>() || floats->uses != 1) continue;
      const Node* sums = productOf(floats->producer->inputs[0], DType::Int32);
      if (!sums || !isPerChannel(node.inputs[1 - index], floats)) continue;
      Values inputs = sums->inputs;
      inputs[Scales] = node.inputs[1 - index];
      return graph.add(sums->op, std::move(inputs));
    }
    return nullptr;
  }

  /// A product, and any bias, that is quantised again.
  Value* withRounding(const Rounded& rounded) const {
    const Value* value = rounded.value;
    Value* bias = nullptr;
    if (const Node* sum = nodeOf(value, Function::Add)) {
      const size_t first = sum->inputs[0]->producedBy<IntegerProduct>() ? 0 : 1;
      value = sum->inputs[first];
      bias = sum->inputs[1 - first];
      if (!isPerChannel(bias, value)) return nullptr;
    }
    const Node* floats = productOf(value, DType::Float32);
    if (!floats || floats->as<IntegerProduct>()->dynamic) return nullptr;
    const auto op = std::make_shared<IntegerProduct>(*floats->as<IntegerProduct>());
    op->rounded = rounded.target;
    Values inputs = floats->inputs;
    if (bias) {
      const auto steps = integerBias(bias, *floats, rounded.scale);
      if (!steps) return nullptr;
      inputs[Bias] = graph.constant(*steps);
    }
    Value* step = graph.scalar(rounded.scale, DType::Float32);
    inputs[Scales] = folded(Function::Divide, inputs[Scales], step);
    return graph.add(op, std::move(inputs));
  }
};

}  // namespace

void fuseIntegerProducts(Graph& graph) {
  if (!graph.mayHold<ops::Dequantize>() && !graph.mayHold<IntegerProduct>()) return;
  const Fuser fuser(graph);
  graph.rewriteValues([&](Node& node) { return fuser.rewrite(node); });
}

}  // namespace lanewise::passes
