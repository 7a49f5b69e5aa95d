#include "base/error.h"
#include "formats/onnx/attributes.h"
#include "formats/onnx/lowerings.h"
#include "ops/conv.h"
#include "ops/conv_transpose.h"
#include "ops/resize.h"
#include "ops/strided.h"

namespace lanewise::onnx {
namespace {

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

Lowered lowerFusedConv(const NodeContext& node) {
  return fusedActivation(node, node.term(lowerConv(node)[0]).plus(node.optionalInput(3)),
                         floatsOf(node, "activation_params"));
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
                  make<ops::ConvTranspose>(
                      {window, node.integer("group", 1), integersOf(node, "output_padding")}),
                  {lengths});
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
  Value* scales = node.find("scales") ? constantOf(node, {"scales"}) : node.optionalInput(1);
  if (!scales) {
    const Term height = constantOf(node, {"height_scale"});
    scales = height.concat(constantOf(node, {"width_scale"}), 0).pad(0, 2, 0, 1);
  }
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
    {"Conv", lowerConv},
    {"ConvTranspose", lowerConvTranspose},
    {"DepthToSpace", blockShuffle<true>},
    {"Resize", lowerResize},
    {"SpaceToDepth", blockShuffle<false>},
    {"Upsample", lowerUpsample},
    {"com.microsoft.FusedConv", lowerFusedConv},
});

}  // namespace

std::span<const Lowering> imageLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
