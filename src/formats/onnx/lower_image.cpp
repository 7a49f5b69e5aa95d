#include "base/error.h"
#include "formats/onnx/lowerings.h"
#include "ops/conv.h"
#include "ops/conv_transpose.h"
#include "ops/pool.h"
#include "ops/resize.h"
#include "ops/strided.h"

namespace lanewise::onnx {
namespace {

using Integers = NodeContext::Integers;

ops::WindowAttributes windowOf(const NodeContext& node) {
  using enum ops::AutoPad;
  constexpr std::array kAutoPads{Explicit, SameUpper, SameLower, Explicit};
  const size_t autoPad =
      node.choiceIndex("auto_pad", {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"});
  return {.strides = node.list("strides").value_or(Integers()),
          .dilations = node.list("dilations").value_or(Integers()),
          .pads = autoPad == 0 ? node.list("pads").value_or(Integers()) : Integers(),
          .autoPad = kAutoPads[autoPad],
          .ceilMode = node.flag("ceil_mode")};
}

/// Adds a convolution of either direction. In both, the weights permute as the image does.
Value* convolve(const NodeContext& node, OperatorPtr op, const Values& extraInputs) {
  const size_t rank = node.rankOf(1);
  if (const TensorInfo& image = node.input(0)->info; image.ranked && image.rank() != rank) {
    fail(ErrorCode::ShapeMismatch, "weights ", node.input(1)->info, " do not fit the input ",
         image);
  }
  Values inputs{node.channelsLast(node.input(0), rank), node.channelsLast(node.input(1), rank)};
  inputs.append_range(extraInputs);
  Value* result = node.graph.add(std::move(op), std::move(inputs));
  return node.channelsFirst(node.addBias(result, node.optionalInput(2)), rank);
}

Lowered lowerConv(const NodeContext& node) {
  return convolve(node, make<ops::Conv>({windowOf(node), node.integer("group", 1)}), {});
}

Lowered lowerConvTranspose(const NodeContext& node) {
  ops::WindowAttributes window = windowOf(node);
  Value* lengths = nullptr;
  if (auto shape = node.list("output_shape")) {
    // Some exporters list the batch and the channels too.
    if (shape->size() == node.rankOf(1) && shape->size() > 2)
      shape->erase(shape->begin(), shape->begin() + 2);
    lengths = node.integers(*shape);
    if (window.autoPad == ops::AutoPad::Explicit) window.autoPad = ops::AutoPad::SameLower;
  }
  return convolve(node,
                  make<ops::ConvTranspose>({window, node.integer("group", 1),
                                            node.list("output_padding").value_or(Integers())}),
                  {lengths});
}

Value* pool(const NodeContext& node, ops::Pooling pooling) {
  const Integers kernel = node.list("kernel_shape").value_or(Integers());
  const size_t rank = kernel.size() + 2;
  return node.channelsFirst(node.add<ops::Pool>({pooling, kernel, windowOf(node)},
                                                {node.channelsLast(node.input(0), rank)}),
                            rank);
}

Lowered lowerMaxPool(const NodeContext& node) {
  if (node.wantsOutput(1)) fail(ErrorCode::Unsupported, "the output of indices is not supported");
  return pool(node, ops::Pooling::Max);
}

Lowered lowerAveragePool(const NodeContext& node) {
  using enum ops::Pooling;
  return pool(node, node.flag("count_include_pad") ? AverageWithPadding : Average);
}

template <ops::Reduction R>
Lowered globalPool(const NodeContext& node) {
  Integers axes;
  for (size_t axis = 2; axis < node.rankOf(0); ++axis) axes.push_back(axis);
  return node.add<ops::Reduce>({.reduction = R, .mean = R == ops::Reduction::Sum},
                               {node.input(0), node.integers(axes)});
}

template <bool ToSpace>
Lowered blockShuffle(const NodeContext& node) {
  const ops::BlockShuffleAttributes shuffle{
      .blockSize = node.integer("blocksize"),
      .toSpace = ToSpace,
      .channelMajor = node.choice<bool>("mode", {"DCR", "CRD"})};
  return node.channelsFirst(
      node.add<ops::BlockShuffle>(shuffle, {node.channelsLast(node.input(0), 4)}), 4);
}

/// Also Resize in operator set 10.
Lowered lowerUpsample(const NodeContext& node) {
  const Attribute* listed = node.find("scales");
  Value* scales = listed ? node.graph.constant(Tensor::vectorOf(listed->floats)) : node.input(1);
  const bool linear = node.choiceIndex("mode", {"nearest", "linear", "bilinear"}) > 0;
  const ops::Sampling sampling{
      .interpolation = linear ? ops::Interpolation::Linear : ops::Interpolation::Nearest,
      .coordinates = ops::ResizeCoordinates::Asymmetric,
      .rounding = ops::NearestRounding::FloorUnlessShrinking};
  return node.add<ops::Resize>({sampling}, {node.input(0), nullptr, scales});
}

Lowered lowerResize(const NodeContext& node) {
  if (node.opset < 11) return lowerUpsample(node);
  const ops::Sampling sampling{
      .interpolation = node.choice<ops::Interpolation>("mode", {"nearest", "linear", "cubic"}),
      .coordinates = node.choice<ops::ResizeCoordinates>(
          "coordinate_transformation_mode",
          {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
           "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"}),
      .rounding = node.choice<ops::NearestRounding>(
          "nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}),
      .cubicCoefficient = node.real("cubic_coeff_a", -0.75),
      .excludeOutside = node.flag("exclude_outside"),
      .antialias = node.flag("antialias")};
  return node.add<ops::Resize>(
      {.sampling = sampling,
       .axes = node.list("axes"),
       .aspect = node.choice<ops::AspectPolicy>("keep_aspect_ratio_policy",
                                                {"stretch", "not_larger", "not_smaller"}),
       .extrapolation = node.real("extrapolation_value", 0)},
      {node.input(0), node.optionalInput(1), node.optionalInput(2), node.optionalInput(3)});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"AveragePool", lowerAveragePool},
    {"Conv", lowerConv},
    {"ConvTranspose", lowerConvTranspose},
    {"DepthToSpace", blockShuffle<true>},
    {"GlobalAveragePool", globalPool<ops::Reduction::Sum>},
    {"GlobalMaxPool", globalPool<ops::Reduction::Max>},
    {"MaxPool", lowerMaxPool},
    {"Resize", lowerResize},
    {"SpaceToDepth", blockShuffle<false>},
    {"Upsample", lowerUpsample},
});

}  // namespace

std::span<const Lowering> imageLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
