#include <cstring>

#include "formats/tflite/node_context.h"
#include "ops/conv.h"
#include "ops/conv_transpose.h"
#include "ops/pool.h"
#include "ops/resize.h"
#include "ops/strided.h"

namespace lanewise::tflite {
namespace {

/// From any options that have a padding and strides.
ops::WindowAttributes windowOf(const auto& options) {
  const bool same = options.padding() == schema::Padding::Same;
  ops::WindowAttributes window{.strides = {options.stride_h(), options.stride_w()},
                               .autoPad = same ? ops::AutoPad::SameUpper : ops::AutoPad::Explicit};
  if constexpr (requires { options.dilation_h(); }) {
    window.dilations = {options.dilation_h(), options.dilation_w()};
  }
  return window;
}

/// The file implies the groups by how many of the image's channels each filter takes.
Value* convolve(const NodeContext& node, const auto& options, Value* weights) {
  const Dim groups = ops::spatialDims(node.input(0)->info.dims).size() + 2 == weights->info.rank()
                         ? node.input(0)->info.dims.back() / weights->info.dims.back()
                         : 1;
  if (!groups.isNumber()) fail(ErrorCode::Unsupported, "the channels must be known at load");
  Value* result =
      node.add<ops::Conv>({windowOf(options), groups.number()}, {node.input(0), weights});
  return node.activate(node.addBias(result, node.optionalInput(2)), options.activation());
}

Lowered lowerConv(const NodeContext& node) {
  return convolve(node, node.require(node.op.options_as_Conv2D()), node.input(1));
}

Lowered lowerDepthwiseConv(const NodeContext& node) {
  return convolve(node, node.require(node.op.options_as_DepthwiseConv2D()),
                  node.transpose(node.input(1), {3, 1, 2, 0}));
}

Value* convolveTransposed(const NodeContext& node, const ops::WindowAttributes& window,
                          Value* image, Value* lengths, Value* bias) {
  Value* weights = node.transpose(node.input(1), {3, 1, 2, 0});
  return node.addBias(node.add<ops::ConvTranspose>({window}, {image, weights, lengths}), bias);
}

Lowered lowerTransposeConv(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_TransposeConv());
  return node.activate(convolveTransposed(node, windowOf(options), node.input(2),
                                          node.slice(node.input(0), 1, 3), node.optionalInput(3)),
                       options.activation());
}

/// MediaPipe's custom operator. Its options are the bytes of a C struct.
Lowered lowerTransposeConvWithBias(const NodeContext& node) {
  struct {
    int32_t padding;
    int32_t strideW;
    int32_t strideH;
  } options{};
  constexpr int32_t kSame = 1;
  const auto* bytes = node.op.custom_options();
  std::memcpy(&options,
              node.require(bytes && bytes->size() >= sizeof options ? bytes : nullptr).data(),
              sizeof options);
  const ops::WindowAttributes window{
      .strides = {options.strideH, options.strideW},
      .autoPad = options.padding == kSame ? ops::AutoPad::SameUpper : ops::AutoPad::Explicit};
  return convolveTransposed(node, window, node.input(0), nullptr, node.input(2));
}

template <ops::Pooling P>
Lowered pool(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_Pool2D());
  return node.activate(
      node.add<ops::Pool>({P, {options.filter_h(), options.filter_w()}, windowOf(options)},
                          {node.input(0)}),
      options.activation());
}

Value* resize(const NodeContext& node, const auto* options, ops::Interpolation interpolation) {
  using enum ops::ResizeCoordinates;
  ops::Sampling sampling{interpolation, Asymmetric, ops::NearestRounding::Floor};
  if (options && options->align_corners() && options->half_pixel_centers()) {
    fail(ErrorCode::Unsupported, "align_corners with half_pixel_centers is not supported");
  }
  if (options && options->align_corners()) {
    sampling = {interpolation, AlignCorners, ops::NearestRounding::HalfUp};
  } else if (options && options->half_pixel_centers()) {
    sampling.coordinates =
        interpolation == ops::Interpolation::Nearest ? HalfPixelForNearest : HalfPixel;
  }
  return node.add<ops::Resize>({.sampling = sampling, .axes = NodeContext::Integers{1, 2}},
                               {node.input(0), nullptr, nullptr, node.input(1)});
}

Value* shuffleBlocks(const NodeContext& node, const schema::BlockOptions* options, bool toSpace) {
  return node.add<ops::BlockShuffle>({node.require(options).block_size(), toSpace},
                                     {node.input(0)});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"AVERAGE_POOL_2D", pool<ops::Pooling::Average>},
    {"CONV_2D", lowerConv},
    {"Convolution2DTransposeBias", lowerTransposeConvWithBias},
    {"DEPTHWISE_CONV_2D", lowerDepthwiseConv},
    {"DEPTH_TO_SPACE",
     [](const NodeContext& node) -> Lowered {
       return shuffleBlocks(node, node.op.options_as_DepthToSpace(), true);
     }},
    {"MAX_POOL_2D", pool<ops::Pooling::Max>},
    {"RESIZE_BILINEAR",
     [](const NodeContext& node) -> Lowered {
       return resize(node, node.op.options_as_ResizeBilinear(), ops::Interpolation::Linear);
     }},
    {"RESIZE_NEAREST_NEIGHBOR",
     [](const NodeContext& node) -> Lowered {
       return resize(node, node.op.options_as_ResizeNearestNeighbor(), ops::Interpolation::Nearest);
     }},
    {"SPACE_TO_DEPTH",
     [](const NodeContext& node) -> Lowered {
       return shuffleBlocks(node, node.op.options_as_SpaceToDepth(), false);
     }},
    {"TRANSPOSE_CONV", lowerTransposeConv},
});

}  // namespace

std::span<const Lowering> imageLowerings() { return kLowerings; }

}  // namespace lanewise::tflite
