#include "formats/onnx/attributes.h"
#include "formats/onnx/lower_packed.h"
#include "formats/onnx/lowerings.h"
#include "formats/onnx/tensor_proto.h"
#include "ops/checks.h"
#include "ops/integer_product.h"
#include "ops/matmul.h"
#include "ops/pool.h"
#include "ops/quantize.h"

namespace lanewise::onnx {
namespace {

using enum Function;

ops::ScalingAttributes scalingOf(const NodeContext& node, DType otherwise) {
  const int64_t stated = node.integer("output_dtype", 0);
  return {.to = stated == 0 ? otherwise : toDType(stated),
          .axis = node.integer("axis", 1),
          .blockSize = node.integer("block_size", 0),
          .saturate = node.flag("saturate", true)};
}

Lowered lowerQuantize(const NodeContext& node) {
  Value* zeroPoint = node.optionalInput(2);
  return node.add<ops::Quantize>(scalingOf(node, zeroPoint ? zeroPoint->info.dtype : DType::Uint8),
                                 {node.input(0), node.input(1), zeroPoint});
}

Lowered lowerDequantize(const NodeContext& node) {
  return node.add<ops::Dequantize>(scalingOf(node, node.input(1)->info.dtype),
                                   {node.input(0), node.input(1), node.optionalInput(2)});
}

/// The bytes, the scale and the zero point.
Values quantizeDynamically(const NodeContext& node) {
  const Values fit = node.graph.add(make<ops::FitQuantization>(), {node.input(0)}, 2);
  return {node.add<ops::Quantize>({.to = DType::Uint8}, {node.input(0), fit[0], fit[1]}), fit[0],
          node.cast(fit[1], DType::Uint8)};
}

/// Whether a scale or a zero point is absent or a single value.
bool isSingle(const Value* list) {
  return !list || (list->info.ranked && product(list->info.dims) == 1);
}
bool isList(const Value* list) { return isSingle(list) || list->info.rank() == 1; }

/// `x - zeroPoint` in `dtype`, where a list of zero points runs along `axis`, which is -1 or -2.
Term centred(Term x, Value* zeroPoint, int64_t axis, DType dtype) {
  if (!zeroPoint) return x.cast(dtype);
  const Term offsets = x.with(zeroPoint).cast(dtype);
  return x.cast(dtype) - (axis == -2 && zeroPoint->info.rank() == 1 && !isSingle(zeroPoint)
                              ? offsets.unsqueeze({-1})
                              : offsets);
}

/// In float32. A list of scales runs along `axis`, and a tensor of them broadcasts.
Term dequantize(Term x, Value* scale, Value* zeroPoint, int64_t axis = -1) {
  const Term scales = x.with(scale);
  if (!isList(scale))
    return centred(x, zeroPoint, axis, DType::Float32) * scales.cast(DType::Float32);
  // One zero point may serve a list of scales, or the reverse.
  if (zeroPoint && isSingle(scale) != isSingle(zeroPoint)) {
    const Term shape = x.with(isSingle(scale) ? zeroPoint : scale).shape();
    scale = scales.expand({shape});
    zeroPoint = x.with(zeroPoint).expand({shape});
  }
  return x.then(make<ops::Dequantize>({.axis = axis}), {scale, zeroPoint});
}

/// The input that is followed by its scale and zero point.
Term dequantizeInput(const NodeContext& node, size_t index, int64_t axis = -1) {
  return dequantize(node[index], node.input(index + 1), node.optionalInput(index + 2), axis);
}

/// With the scale at `index` and the zero point after it, whose dtype is otherwise that of `like`.
Value* quantizeOutput(const NodeContext& node, Value* result, size_t index, size_t like = 0) {
  Value* zeroPoint = node.optionalInput(index + 1);
  ops::requireOneElement(node.input(index)->info);
  return node.add<ops::Quantize>({.to = (zeroPoint ? zeroPoint : node.input(like))->info.dtype},
                                 {result, node.input(index), zeroPoint});
}

Term integerProduct(const NodeContext& node, OperatorPtr real, Values operands) {
  operands.resize(ops::IntegerProduct::Count);
  return node.term(
      node.graph.add(std::make_shared<ops::IntegerProduct>(std::move(real)), operands));
}

Term integerMatMul(const NodeContext& node, Value* a, Value* aZero, Value* b, Value* bZero) {
  if (isSingle(aZero) && isList(bZero)) {
    return integerProduct(node, make<ops::MatMul>(), {a, b, aZero, bZero});
  }
  return centred(node.term(a), aZero, -2, DType::Int32)
      .matMul(centred(node.term(b), bZero, -1, DType::Int32));
}

Lowered lowerMatMulInteger(const NodeContext& node) {
  return integerMatMul(node, node[0], node.optionalInput(2), node[1], node.optionalInput(3));
}

Lowered lowerMatMulIntegerToFloat(const NodeContext& node) {
  const Term sums =
      integerMatMul(node, node[0], node.optionalInput(4), node[1], node.optionalInput(5));
  return (sums.cast(node[2].dtype()) * (node[2] * node[3])).plus(node.optionalInput(6));
}

Lowered lowerDynamicQuantizeMatMul(const NodeContext& node) {
  const Values a = quantizeDynamically(node);
  const Term sums = integerMatMul(node, a[0], a[2], node[1], node.optionalInput(3));
  return (sums.cast(DType::Float32) * (node.term(a[1]) * node[2])).plus(node.optionalInput(4));
}

Lowered lowerQLinearMatMul(const NodeContext& node) {
  return quantizeOutput(node, dequantizeInput(node, 0, -2).matMul(dequantizeInput(node, 3)), 6);
}

Lowered lowerQGemm(const NodeContext& node) {
  const auto operand = [&](size_t index, std::string_view transposes) {
    const Term matrix = node[index].ofRank(2);
    return node.flag(transposes) ? matrix.transpose({1, 0}) : matrix;
  };
  const Term scale = node[1] * node.real("alpha", 1);
  Term result = dequantize(operand(0, "transA"), scale, node.optionalInput(2))
                    .matMul(dequantize(operand(3, "transB"), node[4], node.optionalInput(5)));
  if (node.optionalInput(6)) result = result + node[6].cast(DType::Float32) * (scale * node[4]);
  return node.optionalInput(7) ? quantizeOutput(node, result, 7) : result;
}

/// Runs `compute` on an image with its channels last, where the node does not have them there.
Value* onImage(const NodeContext& node, Value* image, size_t rank, const auto& compute) {
  if (node.flag("channels_last")) return compute(image);
  return node.channelsFirst(compute(node.channelsLast(image, rank)), rank);
}

OperatorPtr convOf(const NodeContext& node) {
  return make<ops::Conv>({windowOf(node), node.integer("group", 1)});
}

Lowered lowerConvInteger(const NodeContext& node) {
  const size_t rank = node.rankOf(1);
  return onImage(node, node[0], rank, [&](Value* image) {
    return integerProduct(
        node, convOf(node),
        {image, node.channelsLast(node[1], rank), node.optionalInput(2), node.optionalInput(3)});
  });
}

Lowered lowerQLinearConv(const NodeContext& node) {
  const size_t rank = node.rankOf(3);
  ops::requireOneElement(node[1].info());
  return onImage(node, node[0], rank, [&](Value* image) {
    const Term weights =
        dequantize(node.term(node.channelsLast(node[3], rank)), node[4], node[5], 0);
    Term sums = dequantize(node.term(image), node[1], node[2]).then(convOf(node), {weights});
    if (node.optionalInput(8)) sums = sums + dequantize(node[8], node[1] * node[4], nullptr);
    return quantizeOutput(node, sums, 6);
  });
}

Lowered lowerQLinearAveragePool(const NodeContext& node) {
  using enum ops::Pooling;
  const ops::PoolAttributes pool{node.flag("count_include_pad") ? AverageWithPadding : Average,
                                 integersOf(node, "kernel_shape"), windowOf(node)};
  return onImage(node, dequantizeInput(node, 0), pool.kernel.size() + 2, [&](Value* image) {
    return quantizeOutput(node, node.add<ops::Pool>(pool, {image}), 3);
  });
}

Lowered lowerQLinearGlobalAveragePool(const NodeContext& node) {
  const size_t rank = node.rankOf(0);
  Integers axes;
  for (size_t axis = 1; axis + 1 < rank; ++axis) axes.push_back(axis);
  return onImage(node, dequantizeInput(node, 0), rank, [&](Value* image) {
    return quantizeOutput(node, node.term(image).mean(axes), 3);
  });
}

template <Function F>
Lowered quantizedBinary(const NodeContext& node) {
  return quantizeOutput(node, dequantizeInput(node, 0).combine(F, dequantizeInput(node, 3)), 6);
}

template <Function F>
Lowered quantizedUnary(const NodeContext& node) {
  const double alpha = F == LeakyRelu ? node.real("alpha", 0.01) : 0;
  return quantizeOutput(node, dequantizeInput(node, 0).apply(F, alpha), 3);
}

Lowered lowerQLinearSoftmax(const NodeContext& node) {
  const Term x = dequantizeInput(node, 0);
  const int64_t axis = node.integer("axis", -1);
  if (node.integer("opset") >= 13) return quantizeOutput(node, x.softmax(axis), 3);
  return quantizeOutput(node, x.reshape({x.shape(0, axis), -1}).softmax().reshape({x.shape()}), 3);
}

Lowered lowerQLinearConcat(const NodeContext& node) {
  Values parts{dequantizeInput(node, 2)};
  for (size_t index = 5; node.optionalInput(index); index += 3) {
    parts.push_back(dequantizeInput(node, index));
  }
  return quantizeOutput(node, node.concat(std::move(parts), node.integer("axis")), 0, 2);
}

Lowered lowerQLinearWhere(const NodeContext& node) {
  return quantizeOutput(node, node[0].select(dequantizeInput(node, 1), dequantizeInput(node, 4)), 7,
                        1);
}

Lowered lowerQAttention(const NodeContext& node) {
  return lowerAs("com.microsoft.Attention", node,
                 {dequantize(node[0], node[3], node.optionalInput(6)),
                  dequantize(node[1], node[4], node.optionalInput(7)), node[2].cast(DType::Float32),
                  node.optionalInput(5), node.optionalInput(8)});
}

// The activations stay in float32, which is closer to the model that was quantised.
Lowered lowerDynamicQuantizeLstm(const NodeContext& node) {
  Values inputs;
  for (size_t index = 0; index < 8; ++index) inputs.push_back(node.optionalInput(index));
  for (const size_t index : {1, 2}) {
    const auto byDirection = [&](size_t at) {
      return node[at].reshape({node[index].dim(0), 1, -1});
    };
    inputs[index] = dequantize(node[index], byDirection(6 + 2 * index), byDirection(7 + 2 * index))
                        .transpose({0, 2, 1});
  }
  return lowerAs("LSTM", node, std::move(inputs));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"ConvInteger", lowerConvInteger},
    {"DequantizeLinear", lowerDequantize},
    {"DynamicQuantizeLinear",
     [](const NodeContext& node) -> Lowered { return quantizeDynamically(node); }},
    {"MatMulInteger", lowerMatMulInteger},
    {"QLinearConv", lowerQLinearConv},
    {"QLinearMatMul", lowerQLinearMatMul},
    {"QuantizeLinear", lowerQuantize},
    {"com.microsoft.DequantizeLinear", lowerDequantize},
    {"com.microsoft.DynamicQuantizeLSTM", lowerDynamicQuantizeLstm},
    {"com.microsoft.DynamicQuantizeMatMul", lowerDynamicQuantizeMatMul},
    {"com.microsoft.GatherBlockQuantized", lowerGatherBlockQuantized},
    {"com.microsoft.MatMulIntegerToFloat", lowerMatMulIntegerToFloat},
    {"com.microsoft.MatMulNBits", lowerMatMulNBits},
    {"com.microsoft.QAttention", lowerQAttention},
    {"com.microsoft.QGemm", lowerQGemm},
    {"com.microsoft.QLinearAdd", quantizedBinary<Add>},
    {"com.microsoft.QLinearAveragePool", lowerQLinearAveragePool},
    {"com.microsoft.QLinearConcat", lowerQLinearConcat},
    {"com.microsoft.QLinearConv", lowerQLinearConv},
    {"com.microsoft.QLinearGlobalAveragePool", lowerQLinearGlobalAveragePool},
    {"com.microsoft.QLinearLeakyRelu", quantizedUnary<LeakyRelu>},
    {"com.microsoft.QLinearMul", quantizedBinary<Multiply>},
    {"com.microsoft.QLinearSigmoid", quantizedUnary<Sigmoid>},
    {"com.microsoft.QLinearSoftmax", lowerQLinearSoftmax},
    {"com.microsoft.QLinearWhere", lowerQLinearWhere},
    {"com.microsoft.QuantizeLinear", lowerQuantize},
});

}  // namespace

std::span<const Lowering> quantizedLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
