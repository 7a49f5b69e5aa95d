#include "ops/builder.h"
#include "ops/gather.h"
#include "ops/integer_product.h"
#include "ops/pad.h"
#include "ops/pool.h"
#include "ops/quantize.h"
#include "ops/resize.h"
#include "ops/strided.h"
#include "passes/fold_constants.h"
#include "passes/quantization.h"
#include "passes/quantized_match.h"

namespace lanewise::passes {
namespace {

const Node* dequantizeOf(const Value* value) {
  return value && value->info.ranked && value->producedBy<ops::Dequantize>() ? value->producer
                                                                             : nullptr;
}

/// Whether each result is one of the elements of the first input, whatever their scale.
bool picksElements(const Node& node) {
  if (const auto* pool = node.as<ops::Pool>()) return pool->pooling == ops::Pooling::Max;
  const auto* resize = node.as<ops::Resize>();
  return resize && resize->sampling.interpolation == ops::Interpolation::Nearest &&
         resize->sampling.coordinates != ops::ResizeCoordinates::CropAndResize;
}

/// The inputs of the same node on the stored integers. None if they do not share one scale.
Values storedInputs(Graph& graph, const Node& node, const Node& first) {
  const auto uniform = uniformOf(first);
  const DType dtype = first.inputs[0]->info.dtype;
  const bool picks = uniform && ops::isByte(dtype) && picksElements(node);
  const size_t moved = std::min(picks ? 1 : node.op->traits().movedInputs, node.inputs.size());
  if (moved == 0) return {};

  Values inputs = node.inputs;
  inputs[0] = first.inputs[0];
  if (node.as<ops::Pad>()) {
    if (!uniform || !isInteger(dtype) ||
        (inputs[1] && inputs[1]->info.numbers() != std::vector<double>{0})) {
      return {};
    }
    inputs[1] = graph.scalar(uniform->zeroPoint, dtype);
    return inputs;
  }
  for (Value*& input : std::span(inputs).first(moved).subspan(1)) {
    const Node* other = dequantizeOf(input);
    if (!other || !uniform || uniformOf(*other) != uniform ||
        other->inputs[0]->info.dtype != dtype) {
      return {};
    }
    input = other->inputs[0];
  }
  return inputs;
}

Values sinkWithOneScale(Graph& graph, const Node& node, const Node& dequantize) {
  const Values inputs = storedInputs(graph, node, dequantize);
  if (inputs.empty()) return {};
  Values results = evaluateConstants(graph, *node.op, inputs, node.outputs.size());
  if (results.empty()) results = graph.add(node.op, inputs, node.outputs.size());
  for (Value*& result : results) {
    result = graph.add(dequantize.op, {result, dequantize.inputs[1], dequantize.optionalInput(2)});
  }
  return results;
}

/// Weights that are transposed, and rows that are taken from a table, bring their scales along.
Value* sinkWithManyScales(const ops::Builder& build, const Node& node, const Node& dequantize) {
  const TensorInfo& stored = dequantize.inputs[0]->info;
  if (!stored.data || stored.size() == 0 || !dequantize.inputs[1]->isConstant()) return nullptr;
  ops::ScalingAttributes scaling = *dequantize.as<ops::Dequantize>();
  const size_t axis = resolveAxis(scaling.axis, stored.rank());
  const bool isBlocked = scaling.blockSize > 0;
  Values inputs = dequantize.inputs;
  const auto moveAll = [&](size_t count) {
    for (Value*& input : inputs | std::views::take(count)) {
      if (!input) continue;
      Values operands = node.inputs;
      operands[0] = input;
      input = addFolded(build.graph, node.op, std::move(operands));
    }
    return build.add<ops::Dequantize>(scaling, inputs);
  };

  if (const auto* transpose = node.as<ops::Transpose>()) {
    scaling.axis = inverted(transpose->sourceAxes(stored.rank()))[axis];
    return moveAll(isBlocked ? inputs.size() : 1);
  }
  const auto* gather = node.as<ops::Gather>();
  if (!gather || gather->axis != 0 || gather->batchDims != 0 || stored.rank() != 2) return nullptr;
  scaling.axis = -1;
  if (axis == 1) return moveAll(isBlocked ? inputs.size() : 1);
  if (isBlocked) return nullptr;
  // A scale for each row is a scale for each block of a whole row.
  scaling.blockSize = stored.dims[1].number();
  for (Value*& list : std::span(inputs).subspan(1)) {
    if (list) list = build.reshape(list, build.integers({-1, 1}));
  }
  return moveAll(inputs.size());
}

/// Models that take uint8 and compute in int8 start by changing only the type and the zero point.
/// The kernels read either, so this gives the values from before such a change, or null.
Value* beforeChangeOfSign(const Node& dequantize) {
  const auto unsignedOf = [](const Node& scaling, const Value* bytes) {
    auto uniform = ops::isByte(bytes->info.dtype) ? uniformOf(scaling) : std::nullopt;
    if (uniform && bytes->info.dtype == DType::Int8) uniform->zeroPoint += 128;
    return uniform;
  };
  const Value* bytes = dequantize.inputs[0];
  if (!dequantizedBytes(dequantize.outputs[0]) || !bytes->producedBy<ops::Quantize>())
    return nullptr;
  Value* before = bytes->producer->inputs[0];
  const Node* first = dequantizedBytes(before);
  const auto uniform = unsignedOf(dequantize, bytes);
  const bool isSame = first && uniform && uniform == unsignedOf(*bytes->producer, bytes) &&
                      uniform == unsignedOf(*first, first->inputs[0]);
  return isSame ? before : nullptr;
}

}  // namespace

void sinkDequantize(Graph& graph) {
  if (!graph.mayHold<ops::Dequantize>()) return;
  graph.rewrite([&](Node& node) -> Values {
    if (Value* before = node.as<ops::Dequantize>() ? beforeChangeOfSign(node) : nullptr)
      return {before};
    const Node* dequantize = dequantizeOf(node.optionalInput(0));
    if (!dequantize) return {};
    if (node.op->traits().readsOnlyShapes) return {graph.add(node.op, {dequantize->inputs[0]})};
    if (hasOneScale(*dequantize)) return sinkWithOneScale(graph, node, *dequantize);
    Value* sunk = sinkWithManyScales(ops::Builder(graph), node, *dequantize);
    return sunk ? Values{sunk} : Values();
  });
}

}  // namespace lanewise::passes
