#include "base/error.h"
#include "formats/onnx/lowerings.h"
#include "formats/onnx/tensor_proto.h"
#include "ops/matmul.h"
#include "ops/normalize.h"
#include "ops/reshape.h"

// Whatever sums along an axis: reductions, normalisations and matrix products.
namespace lanewise::onnx {
namespace {

using enum Function;
using ops::Reduction;

Value* reduce(const NodeContext& node, Value* x, Reduction reduction, bool mean = false) {
  const bool emptyMeansAll = !node.flag("noop_with_empty_axes");
  Value* axes = node.listOrInput("axes", 1);
  return node.add<ops::Reduce>({reduction, mean, node.flag("keepdims", true), emptyMeansAll},
                               {x, axes || emptyMeansAll ? axes : node.integers({})});
}

template <Reduction R, bool Mean = false>
Lowered plainReduce(const NodeContext& node) {
  return reduce(node, node.input(0), R, Mean);
}

/// The input in a float type that a lowering of several steps loses nothing in.
Value* widenedInput(const NodeContext& node, size_t index = 0) {
  Value* x = node.input(index);
  return node.cast(x, isFloat(x->info.dtype) ? hubOf(x->info.dtype) : DType::Float64);
}

Value* likeInput(const NodeContext& node, Value* result) {
  return node.cast(result, node.input(0)->info.dtype);
}

template <Function F>
Lowered sumOf(const NodeContext& node) {
  Value* x = isFloat(node.input(0)->info.dtype) ? widenedInput(node) : node.input(0);
  return likeInput(node, reduce(node, node.apply(F, x), Reduction::Sum));
}

Lowered lowerReduceL2(const NodeContext& node) {
  Value* squares = node.apply(Square, widenedInput(node));
  return likeInput(node, node.apply(Sqrt, reduce(node, squares, Reduction::Sum)));
}

template <bool Largest>
Lowered argExtreme(const NodeContext& node) {
  return node.add<ops::ArgExtreme>({.search = {Largest, node.flag("select_last_index")},
                                    .axis = node.integer("axis", 0),
                                    .keepDims = node.flag("keepdims", true)},
                                   {node.input(0)});
}

Lowered lowerCumSum(const NodeContext& node) {
  return node.add<ops::CumSum>({node.flag("exclusive"), node.flag("reverse")},
                               {node.input(0), node.input(1)});
}

template <bool Logarithm>
Lowered softmax(const NodeContext& node) {
  Value* x = node.input(0);
  const int64_t axis = node.integer("axis", node.opset < 13 ? 1 : -1);
  const bool isLast = axis == -1 || (x->info.ranked && std::cmp_equal(axis + 1, x->info.rank()));
  if (node.opset >= 13 || isLast) return node.add<ops::Softmax>({axis, Logarithm}, {x});
  // Older operator sets take all the axes from `axis` on as one.
  Value* matrix = node.add<ops::Flatten>({axis}, {x});
  return node.reshape(node.add<ops::Softmax>({1, Logarithm}, {matrix}), node.shapeOf(x));
}

double epsilonOf(const NodeContext& node) { return node.real("epsilon", 1e-5F); }

Lowered lowerBatchNormalization(const NodeContext& node) {
  if (node.flag("training_mode") || node.wantsOutput(1)) {
    fail(ErrorCode::Unsupported, "training mode is not supported");
  }
  Value* x = widenedInput(node);
  const auto parameter = [&](size_t index) {
    Value* list = node.cast(node.input(index), x->info.dtype);
    return node.flag("spatial", true) ? node.alongChannels(list, node.rankOf(0)) : list;
  };
  // As a scale and a shift, which fold into the convolution before them.
  Value* deviation = node.apply(Sqrt, node.combine(Add, parameter(4), epsilonOf(node)));
  Value* scale = node.combine(Divide, parameter(1), deviation);
  Value* shift = node.combine(Subtract, parameter(2), node.combine(Multiply, parameter(3), scale));
  return likeInput(node, node.addBias(node.combine(Multiply, x, scale), shift));
}

Lowered lowerInstanceNormalization(const NodeContext& node) {
  const auto parameter = [&](size_t index) {
    return node.alongChannels(widenedInput(node, index), node.rankOf(0));
  };
  Value* standard = node.add<ops::LayerNorm>({2, epsilonOf(node)}, {widenedInput(node)});
  return likeInput(node,
                   node.addBias(node.combine(Multiply, standard, parameter(1)), parameter(2)));
}

Lowered lowerLayerNormalization(const NodeContext& node) {
  Value* x = widenedInput(node);
  const int64_t axis = node.integer("axis", -1);
  Value* standard = node.add<ops::LayerNorm>({axis, epsilonOf(node)}, {x});
  Value* bias = node.optionalInput(2) ? widenedInput(node, 2) : nullptr;
  Value* y =
      likeInput(node, node.addBias(node.combine(Multiply, standard, widenedInput(node, 1)), bias));
  if (!node.wantsOutput(1) && !node.wantsOutput(2)) return y;

  const Axes axes = allAxes(node.rankOf(0));
  Value* normalized = node.integers({axes.begin() + resolveAxis(axis, axes.size()), axes.end()});
  Value* mean = node.mean(x, normalized);
  Value* variance = node.mean(node.apply(Square, node.combine(Subtract, x, mean)), normalized);
  Value* inverseDeviation = node.apply(Rsqrt, node.combine(Add, variance, epsilonOf(node)));
  const DType stash = toDType(node.integer("stash_type", 1));
  return Values{y, node.cast(mean, stash), node.cast(inverseDeviation, stash)};
}

Lowered lowerGemm(const NodeContext& node) {
  const bool isHalf = hubOf(node.input(0)->info.dtype) == DType::Float32;
  const auto operand = [&](size_t index) {
    return isHalf ? widenedInput(node, index) : node.input(index);
  };
  const auto matrix = [&](size_t index, std::string_view transposed) {
    if (const TensorInfo& given = node.input(index)->info; given.ranked && given.rank() != 2) {
      fail(ErrorCode::ShapeMismatch, "expected a matrix, got ", given);
    }
    return node.flag(transposed) ? node.transpose(operand(index), {1, 0}) : operand(index);
  };
  const auto scaled = [&](Value* x, std::string_view factor) {
    return node.real(factor, 1) == 1 ? x : node.combine(Multiply, x, node.real(factor));
  };
  Value* product =
      scaled(node.add<ops::MatMul>({matrix(0, "transA"), matrix(1, "transB")}), "alpha");
  const bool adds = node.optionalInput(2) && node.real("beta", 1) != 0;
  return likeInput(node, node.addBias(product, adds ? scaled(operand(2), "beta") : nullptr));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"ArgMax", argExtreme<true>},
    {"ArgMin", argExtreme<false>},
    {"BatchNormalization", lowerBatchNormalization},
    {"CumSum", lowerCumSum},
    {"Gemm", lowerGemm},
    {"InstanceNormalization", lowerInstanceNormalization},
    {"LayerNormalization", lowerLayerNormalization},
    {"LogSoftmax", softmax<true>},
    {"MatMul",
     [](const NodeContext& node) -> Lowered {
       return node.add<ops::MatMul>({node.input(0), node.input(1)});
     }},
    {"ReduceL1", sumOf<Abs>},
    {"ReduceL2", lowerReduceL2},
    {"ReduceMax", plainReduce<Reduction::Max>},
    {"ReduceMean", plainReduce<Reduction::Sum, true>},
    {"ReduceMin", plainReduce<Reduction::Min>},
    {"ReduceProd", plainReduce<Reduction::Product>},
    {"ReduceSum", plainReduce<Reduction::Sum>},
    {"ReduceSumSquare", sumOf<Square>},
    {"Softmax", softmax<false>},
});

}  // namespace

std::span<const Lowering> reductionLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
