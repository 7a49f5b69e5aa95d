#include <cstring>

#include "formats/tflite/lowerings.h"
#include "ops/conv.h"
#include "ops/conv_transpose.h"
#include "ops/pool.h"
#include "ops/resize.h"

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
  if constexpr (requires { options.stride_d(); }) {
    window.strides.insert(window.strides.begin(), options.stride_d());
    window.dilations.insert(window.dilations.begin(), options.dilation_d());
  }
  return window;
}

/// The file implies the groups by how many of the image's channels each filter takes.
Value* convolve(const NodeContext& node, const auto& options, Value* weights) {
  const Dim groups = ops::spatialDims(node.input(0)->info.dims).size() + 2 == weights->info.rank()
                         ? node.input(0)->info.dims.back() / weights->info.dims.back()
                         : 1;
  if (!groups.isNumber()) fail(ErrorCode::Unsupported, "the channels must be known at load");
  // LiteRT takes a pointwise convolution as a fully connected layer, whose rows are the pixels.
  const bool isPointwise = product(ops::spatialDims(weights->info.dims)) == 1 && groups == 1 &&
                           options.stride_h() == 1 && options.stride_w() == 1;
  const Term image = node.factorOf(1, node[0], isPointwise ? -1 : 1);
  Value* result = node.add<ops::Conv>({windowOf(options), groups.number()}, {image, weights});
  return node.activate(node.addBias(result, node.optionalInput(2)), options.activation());
}

Lowered lowerConv(const NodeContext& node) {
  return convolve(node, node.require(node.op.options_as_Conv2D()), node.input(1));
}

Lowered lowerDepthwiseConv(const NodeContext& node) {
  return convolve(node, node.require(node.op.options_as_DepthwiseConv2D()),
                  node.transpose(node.input(1), {3, 1, 2, 0}));
}

Lowered lowerConv3d(const NodeContext& node) {
  return convolve(node, node.require(node.op.options_as_Conv3D()),
                  node[1].transpose({4, 0, 1, 2, 3}));
}

Lowered lowerConv3dTranspose(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_Conv3D());
  const Term result = node[2].then(make<ops::ConvTranspose>({windowOf(options)}),
                                   {node[1].transpose({4, 0, 1, 2, 3}), node[0].slice(0, 1, 4)});
  return node.activate(result.plus(node.optionalInput(3)), &options);
}

Value* convolveTransposed(const NodeContext& node, const ops::WindowAttributes& window,
                          Value* image, Value* lengths, Value* bias) {
  Value* weights = node.transpose(node.input(1), {3, 1, 2, 0});
  return node.addBias(node.add<ops::ConvTranspose>({window}, {image, weights, lengths}), bias);
}

Lowered lowerTransposeConv(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_TransposeConv());
  return node.activate(convolveTransposed(node, windowOf(options), node.factorOf(1, node[2], 1),
                                          node.slice(node.input(0), 1, 3), node.optionalInput(3)),
                       options.activation());
}

Term pooled(const NodeContext& node, Term x, ops::Pooling pooling) {
  const auto& options = node.require(node.op.options_as_Pool2D());
  return x.then(
      make<ops::Pool>({pooling, {options.filter_h(), options.filter_w()}, windowOf(options)}));
}

template <ops::Pooling P>
Lowered pool(const NodeContext& node) {
  return node.activate(pooled(node, node[0], P), node.op.options_as_Pool2D());
}

Lowered lowerL2Pool(const NodeContext& node) {
  const Term meanSquare = pooled(node, node[0].apply(Function::Square), ops::Pooling::Average);
  return node.activate(meanSquare.apply(Function::Sqrt), node.op.options_as_Pool2D());
}

/// The options of MediaPipe's custom operators are the bytes of a C struct. A transposed
/// convolution's end after the strides.
struct MediaPipeOptions {
  int32_t padding;
  int32_t strideW;
  int32_t strideH;
  int32_t filterW;
  int32_t filterH;
  int32_t activation;

  bool padsToSame() const { return padding == 1; }
};

MediaPipeOptions mediaPipeOptions(const NodeContext& node, size_t size) {
  MediaPipeOptions options{};
  const auto* bytes = node.op.custom_options();
  std::memcpy(&options, node.require(countOf(bytes) >= size ? bytes : nullptr).data(), size);
  return options;
}

Lowered lowerTransposeConvWithBias(const NodeContext& node) {
  const auto options = mediaPipeOptions(node, offsetof(MediaPipeOptions, filterW));
  const ops::WindowAttributes window{
      .strides = {options.strideH, options.strideW},
      .autoPad = options.padsToSame() ? ops::AutoPad::SameUpper : ops::AutoPad::Explicit};
  return convolveTransposed(node, window, node.input(0), nullptr, node.input(2));
}

MediaPipeOptions tilingOptions(const NodeContext& node) {
  const auto options = mediaPipeOptions(node, sizeof(MediaPipeOptions));
  if (options.filterH != options.strideH || options.filterW != options.strideW ||
      options.filterH < 1 || options.filterW < 1 || options.activation != 0) {
    fail(ErrorCode::Unsupported, "the window must equal the stride, and have no activation");
  }
  return options;
}

/// The second output is where in its window each maximum lies, row by row, as a float.
Lowered lowerMaxPoolWithArgmax(const NodeContext& node) {
  const auto options = tilingOptions(node);
  Term x = node[0].ofRank(4);
  for (const auto [axis, size] : {std::pair(1, options.filterH), std::pair(2, options.filterW)}) {
    // A negative excess crops.
    const Term excess = options.padsToSame() ? -x.dim(axis) % size : -(x.dim(axis) % size);
    const Term before = excess.max(0) / 2;
    x = x.pad(axis, before, excess - before, -std::numeric_limits<double>::infinity());
  }
  const Term rows = x.dim(1) / options.filterH;
  const Term columns = x.dim(2) / options.filterW;
  const Term windows =
      x.reshape({x.dim(0), rows, options.filterH, columns, options.filterW, x.dim(3)})
          .moveAxis(2, 3)
          .reshape({x.dim(0), rows, columns, int64_t{options.filterH} * options.filterW, x.dim(3)});
  return Values{windows.reduce(ops::Reduction::Max, {3}, false),
                windows.argMax(3, false).cast(DType::Float32)};
}

Lowered lowerMaxUnpool(const NodeContext& node) {
  const auto options = tilingOptions(node);
  const Term x = node[0].ofRank(4);
  const Term places = x.list({int64_t{options.filterH} * options.filterW})
                          .iota()
                          .reshape({options.filterH, 1, options.filterW, 1});
  return places.equals(node[1].cast(DType::Int64).unsqueeze({2, 4}))
      .select(x.unsqueeze({2, 4}), 0)
      .reshape({x.dim(0), x.dim(1) * options.filterH, x.dim(2) * options.filterW, x.dim(3)});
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

constexpr auto kLowerings = std::to_array<Lowering>({
    {"AVERAGE_POOL_2D", pool<ops::Pooling::Average>},
    {"CONV_2D", lowerConv},
    {"CONV_3D", lowerConv3d},
    {"CONV_3D_TRANSPOSE", lowerConv3dTranspose},
    {"Convolution2DTransposeBias", lowerTransposeConvWithBias},
    {"DEPTHWISE_CONV_2D", lowerDepthwiseConv},
    {"L2_POOL_2D", lowerL2Pool},
    {"MAX_POOL_2D", pool<ops::Pooling::Max>},
    {"MaxPoolingWithArgmax2D", lowerMaxPoolWithArgmax},
    {"MaxUnpooling2D", lowerMaxUnpool},
    {"RESIZE_BILINEAR",
     [](const NodeContext& node) -> Lowered {
       return resize(node, node.op.options_as_ResizeBilinear(), ops::Interpolation::Linear);
     }},
    {"RESIZE_NEAREST_NEIGHBOR",
     [](const NodeContext& node) -> Lowered {
       return resize(node, node.op.options_as_ResizeNearestNeighbor(), ops::Interpolation::Nearest);
     }},
    {"TRANSPOSE_CONV", lowerTransposeConv},
});

}  // namespace

std::span<const Lowering> imageLowerings() { return kLowerings; }

}  // namespace lanewise::tflite
