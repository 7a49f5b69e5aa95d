#include "base/error.h"
#include "formats/onnx/lowerings.h"
#include "formats/onnx/window_taps.h"
#include "ops/pad.h"
#include "ops/pool.h"

// Pooling, and the operators that spread values back over windows.
namespace lanewise::onnx {
namespace {

using enum Function;
using ops::Pooling;
using ops::Reduction;

Term pool(const NodeContext& node, Term x, Pooling pooling) {
  const Integers kernel = integersOf(node, "kernel_shape");
  const size_t rank = kernel.size() + 2;
  Value* pooled =
      node.add<ops::Pool>({pooling, kernel, windowOf(node)}, {node.channelsLast(x, rank)});
  return node.term(node.channelsFirst(pooled, rank));
}

WindowTaps tapsOf(const NodeContext& node) {
  const Integers kernel = integersOf(node, "kernel_shape");
  return {windowOf(node), kernel.size(), node[0].shape(2), node.term(node.integers(kernel))};
}

Lowered lowerMaxPool(const NodeContext& node) {
  const Term largest = pool(node, node[0], Pooling::Max);
  if (!node.wantsOutput(1)) return largest;

  const Term x = node[0].widened();
  const Term planes = x.shape(0, 2).product();
  const Term planeSize = x.shape(2).product();
  const WindowTaps taps = tapsOf(node);
  const Term offsets = taps.offsets();
  // NaN in the padding equals nothing, so a tap there is never chosen.
  const Term seen = x.reshape({planes, planeSize}).pad(1, 0, 1, NAN).gather(offsets, 1);
  const Term chosen =
      seen.equals(largest.widened().reshape({planes, offsets.dim(0), 1})).argMax(2, false);
  const Term found = (node.flag("storage_order") ? taps.offsets(true) : offsets)
                         .gatherElements(chosen.transpose({1, 0}), 1)
                         .transpose({1, 0});
  return Values{largest, (found + found.indicesAlong(0) * planeSize).reshape({largest.shape()})};
}

Lowered lowerAveragePool(const NodeContext& node) {
  const bool countsPadding = node.flag("count_include_pad");
  return pool(node, node[0], countsPadding ? Pooling::AverageWithPadding : Pooling::Average);
}

/// The p-norm of the elements that `sum` adds up.
Term norm(const NodeContext& node, const auto& sum) {
  const double p = node.opset < 2 ? node.real("p", 2) : static_cast<double>(countOf(node, "p", 2));
  return sum(node[0].widened().apply(Abs).combine(Power, p))
      .combine(Power, 1 / p)
      .cast(node[0].dtype());
}

Lowered lowerLpPool(const NodeContext& node) {
  return norm(node, [&](Term powers) {
    const Term means = pool(node, powers, Pooling::Average);
    return means * tapsOf(node).inside().cast(means.dtype()).sum({1}).reshape({means.shape(2)});
  });
}

Lowered lowerGlobalLpPool(const NodeContext& node) {
  return norm(node, [](Term powers) { return powers.sum(powers.axesFrom(2)); });
}

Lowered lowerMaxUnpool(const NodeContext& node) {
  const Term x = node[0];
  const Integers kernel = integersOf(node, "kernel_shape");
  x.ofRank(kernel.size() + 2);
  Term shape = x.shape(0, 2);
  for (size_t axis = 0; axis < kernel.size(); ++axis) {
    const ops::SlidingAxis sliding(windowOf(node), axis, Dims(std::from_range, kernel));
    const int64_t extra = kernel[axis] - sliding.padBefore - sliding.padAfter;
    shape = x.list({shape, (x.dim(2 + axis) - 1) * sliding.stride + extra});
  }
  const Term y = x.filled(0, {shape.product()})
                     .scatter(node[1].reshape({-1}), x.reshape({-1}), {0})
                     .reshape({shape});
  if (!node.optionalInput(2)) return y;
  // The indices refer to the natural shape, so a larger one only pads the result.
  return y.then(make<ops::Pad>({}), {nullptr, x.list({shape * 0, node[2] - shape})});
}

Lowered lowerCol2Im(const NodeContext& node) {
  const Term x = node[0].ofRank(3);
  const Term image = node[1];
  const Term offsets =
      WindowTaps(windowOf(node), toSize(image.fixedDim(0)), image, node[2]).offsets();
  const Term channels = x.dim(1) / offsets.dim(1);
  const Term planes = x.dim(0) * channels;
  // With the planes last, each tap adds one long row. A spare row takes those in the padding.
  const Term rows = x.reshape({planes, offsets.dim(1), x.dim(2)}).transpose({2, 1, 0});
  return x.filled(0, {image.product() + 1, planes})
      .scatter(offsets.unsqueeze({2}), rows, {.reduction = Add})
      .slice(0, 0, -1)
      .transpose({1, 0})
      .reshape({x.dim(0), channels, image});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"AveragePool", lowerAveragePool},
    {"Col2Im", lowerCol2Im},
    {"GlobalAveragePool",
     [](const NodeContext& node) -> Lowered { return node[0].mean(node[0].axesFrom(2)); }},
    {"GlobalLpPool", lowerGlobalLpPool},
    {"GlobalMaxPool",
     [](const NodeContext& node) -> Lowered {
       return node[0].reduce(Reduction::Max, node[0].axesFrom(2));
     }},
    {"LpPool", lowerLpPool},
    {"MaxPool", lowerMaxPool},
    {"MaxUnpool", lowerMaxUnpool},
});

}  // namespace

std::span<const Lowering> poolingLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
