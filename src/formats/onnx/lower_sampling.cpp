#include "base/error.h"
#include "formats/onnx/lowerings.h"
#include "formats/onnx/window_taps.h"
#include "ops/sample.h"

// Operators that read an image at places that other tensors give.
namespace lanewise::onnx {
namespace {

using kernels::Border;
using kernels::RegionPooling;

Lowered lowerGridSample(const NodeContext& node) {
  constexpr std::array<size_t, 5> kTaps{2, 2, 1, 4, 4};
  const size_t taps =
      kTaps[node.choiceIndex("mode", {"linear", "bilinear", "nearest", "cubic", "bicubic"})];
  const bool alignsCorners = node.flag("align_corners");
  Border border = node.choice<Border>("padding_mode", {"zeros", "border", "reflection"});
  if (border == Border::Reflect && !alignsCorners) border = Border::Symmetric;

  const Term x = node[0];
  // The grid lists the innermost axis first, from -1 to 1.
  const Term grid = node[1].ofRank(x.rank()).widened().slice(-1, -1, INT64_MIN, -1);
  const Term lengths = x.shape(2).cast(grid.dtype());
  const Term points =
      alignsCorners ? (grid + 1) / 2 * (lengths - 1) : ((grid + 1) * lengths - 1) / 2;
  return x.moveAxis(1, -1).then(make<ops::Sample>({taps, border}), {points}).moveAxis(-1, 1);
}

Lowered lowerAffineGrid(const NodeContext& node) {
  const Term theta = node[0].ofRank(3).cast(DType::Float64);
  const int64_t rank = node[1].fixedDim(0) - 2;
  if (rank != 2 && rank != 3) fail(ErrorCode::ShapeMismatch, "expected a size of 4 or 5 numbers");
  const Term matrix = theta.reshape({theta.dim(0), rank, rank + 1})
                          .unsqueeze(rank == 2 ? Integers{1, 2} : Integers{1, 2, 3});
  Term grid = matrix.at(-1, rank);
  Integers inner;
  // The first column of the matrix goes with the innermost axis.
  for (int64_t column = 0; column < rank; ++column) {
    inner.push_back(column + 1);
    const Term length = node[1].at(0, -1 - column).cast(DType::Float64);
    const Term steps = length.iota() * 2;
    const Term along =
        (node.flag("align_corners") ? steps / (length - 1).max(1) : (steps + 1) / length) - 1;
    grid = grid + along.unsqueeze(inner) * matrix.at(-1, column);
  }
  return grid.cast(node[0].dtype());
}

Lowered lowerDeformConv(const NodeContext& node) {
  const Term x = node[0].widened();
  const Term weights = node[1].ofRank(x.rank()).widened();
  const size_t rank = ops::spatialDims(x.info().dims).size();
  const int64_t groups = countOf(node, "group", 1);
  const int64_t offsetGroups = countOf(node, "offset_group", 1);
  const WindowTaps window(windowOf(node), rank, x.shape(2), weights.shape(2));
  const Term batch = x.dim(0);
  const Term images = batch * offsetGroups;
  const Term outputs = window.output().product();
  const Term taps = weights.shape(2).product();

  const auto perTap = [&](size_t index, size_t width) {
    return node[index].widened().reshape({images, taps, width, outputs}).moveAxis(3, 1);
  };
  const Term points = perTap(2, rank) + window.coordinates().cast(x.dtype());
  const Term depth = x.dim(1) / offsetGroups;
  Term patches =
      x.reshape({images, depth, x.shape(2)}).moveAxis(1, -1).then(make<ops::Sample>({}), {points});
  if (node.optionalInput(4)) patches = patches * perTap(4, 1);

  const Term width = weights.dim(1) * taps;
  const Term rows = patches.reshape({batch, offsetGroups, outputs, taps, depth})
                        .transpose({0, 2, 1, 4, 3})
                        .reshape({batch, outputs, groups, width})
                        .moveAxis(2, 1);
  const Term filters = weights.reshape({groups, weights.dim(0) / groups, width}).moveAxis(2, 1);
  return rows.matMul(filters)
      .moveAxis(1, 2)
      .reshape({batch, window.output(), weights.dim(0)})
      .plus(node.optionalInput(3))
      .moveAxis(-1, 1)
      .cast(node[0].dtype());
}

Term poolRegions(const NodeContext& node, kernels::Regions regions, Term boxes, Term images) {
  regions.scale = static_cast<float>(node.real("spatial_scale", 1));
  return node[0]
      .transpose({0, 2, 3, 1})
      .then(make<ops::PoolRegions>(regions), {boxes, images})
      .transpose({0, 3, 1, 2});
}

Lowered lowerRoiAlign(const NodeContext& node) {
  // Time grows with its square, on tensors of any size.
  constexpr int64_t kMaxSamples = 32;
  const int64_t samples = node.integer("sampling_ratio", 0);
  if (samples > kMaxSamples) {
    fail(ErrorCode::LimitExceeded, "sampling_ratio ", samples, " is past the limit of ",
         kMaxSamples);
  }
  const bool isShifted =
      node.choiceIndex("coordinate_transformation_mode", {"half_pixel", "output_half_pixel"}) == 0;
  return poolRegions(node,
                     {.pooling = node.choice<RegionPooling>("mode", {"avg", "max"}),
                      .height = toSize(countOf(node, "output_height", 1)),
                      .width = toSize(countOf(node, "output_width", 1)),
                      .samples = toSize(std::max<int64_t>(samples, 0)),
                      .halfPixel = node.opset >= 16 && isShifted},
                     node[1], node[2]);
}

Lowered lowerMaxRoiPool(const NodeContext& node) {
  const Integers shape = integersOf(node, "pooled_shape");
  if (shape.size() != 2) fail(ErrorCode::InvalidModel, "expected two lengths, got ", shape);
  return poolRegions(node, {RegionPooling::MaxOfPixels, toSize(shape[0]), toSize(shape[1])},
                     node[1].slice(1, 1), node[1].at(1, 0).cast(DType::Int64));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"AffineGrid", lowerAffineGrid},
    {"DeformConv", lowerDeformConv},
    {"GridSample", lowerGridSample},
    {"MaxRoiPool", lowerMaxRoiPool},
    {"RoiAlign", lowerRoiAlign},
});

}  // namespace

std::span<const Lowering> samplingLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
