#include "runtime/batching/axis_rules.h"

#include "ops/attention.h"
#include "ops/bitcast.h"
#include "ops/block_matmul.h"
#include "ops/conv_transpose.h"
#include "ops/determinant.h"
#include "ops/dynamic_rounding.h"
#include "ops/forest.h"
#include "ops/fourier.h"
#include "ops/gather.h"
#include "ops/generate.h"
#include "ops/integer_pointwise.h"
#include "ops/integer_product.h"
#include "ops/lookup.h"
#include "ops/matmul.h"
#include "ops/normalize.h"
#include "ops/pad.h"
#include "ops/pointwise.h"
#include "ops/pool.h"
#include "ops/quantize.h"
#include "ops/recurrent.h"
#include "ops/reduce.h"
#include "ops/resize.h"
#include "ops/sample.h"
#include "ops/split.h"
#include "ops/strided.h"
#include "ops/top_k.h"

namespace lanewise::batching {
namespace {

using namespace ops;

/// Labels count from the last axis, so that axes which broadcast together get the same.
Labels fromEnd(size_t rank) { return {std::from_range, std::views::reverse(allAxes(rank))}; }

/// Starts with every input axis mixed. Each family's method labels those that are not.
class Labeller {
 public:
  Labeller(const Node& node, Inputs inputs, std::span<const TensorInfo> outputs)
      : node_(node), inputs_(inputs), output_(outputs[0]) {
    for (const TensorInfo* input : inputs)
      rule_.inputs.emplace_back(input ? input->rank() : 0, kMixed);
    for (const TensorInfo& output : outputs) rule_.outputs.push_back(fromEnd(output.rank()));
  }

  AxisRule label() && {
    elementwise();
    alongAxes();
    reductions();
    images();
    products();
    movement();
    gathers();
    if (const auto* op = node_.as<Attention>()) attention(*op);
    if (const auto* op = node_.as<Resize>()) resize(*op);
    if (is<Recurrent>()) recurrent();
    return std::move(rule_);
  }

 private:
  template <class... Ops>
  bool is() const {
    return (node_.as<Ops>() || ...);
  }

  size_t rank(size_t input = 0) const { return rule_.inputs[input].size(); }
  size_t axisOf(int64_t axis) const { return resolveAxis(axis, rank()); }

  /// Aligns an input with the output, as broadcasting does, but for some of its axes.
  void keep(size_t input, const Axes& mixed = {}) {
    rule_.inputs[input] = fromEnd(rank(input));
    for (const size_t axis : mixed) rule_.inputs[input][axis] = kMixed;
  }

  void keepBefore(int64_t axis) { keep(0, allAxes(rank()).slice(axisOf(axis), rank())); }

  /// Gives some axes of an input the labels of as many axes of the output.
  void pair(size_t input, Range axes, size_t firstOfOutput) {
    std::copy_n(rule_.outputs[0].begin() + firstOfOutput, axes.size(),
                rule_.inputs[input].begin() + axes.begin);
  }

  void elementwise() {
    size_t first = inputs_.size();
    if (is<Pointwise, Cast, Where, IntegerBinary>()) first = 0;
    if (const auto* op = node_.as<FusingOperator>()) first = op->ownInputs();
    for (size_t input = first; input < inputs_.size(); ++input) keep(input);

    if (is<LookUp>()) keep(0);
    if (is<Bitcast, Lookup>()) pair(0, {0, std::min(rank(), output_.rank())}, 0);
    if (const auto* op = node_.as<Scaling>(); op && op->blockSize == 0) {
      keep(0, inputs_[1].size() == 1 ? Axes() : Axes{axisOf(op->axis)});
    }
  }

  void alongAxes() {
    if (const auto* op = node_.as<Softmax>()) keep(0, {axisOf(op->axis)});
    if (const auto* op = node_.as<TopK>()) keep(0, {axisOf(op->axis)});
    if (const auto* op = node_.as<LayerNorm>()) keepBefore(op->firstAxis);
    if (const auto* op = node_.as<DynamicRounding>()) keepBefore(op->firstAxis);
    if (is<CumSum>()) keep(0, {axisOf(inputs_[1].integers().value().front())});
    if (is<Determinant, Dft>()) pair(0, {0, rank() - 2}, 0);
  }

  void reductions() {
    if (const auto* op = node_.as<Reduce>()) reduce(op->reducedAxes(inputs_).value());
    if (const auto* op = node_.as<ArgExtreme>()) reduce({axisOf(op->axis)});
  }

  void reduce(const Axes& reduced) {
    if (output_.rank() == rank()) return keep(0, reduced);
    size_t next = 0;
    for (size_t axis = 0; axis < rank(); ++axis) {
      if (!reduced.contains(axis)) pair(0, {axis, axis + 1}, next++);
    }
  }

  void images() {
    const auto* integer = node_.as<IntegerProduct>();
    if (is<Conv, ConvTranspose, Pool, BlockShuffle, Forest>() || (integer && integer->conv())) {
      keep(0, allAxes(rank()).slice(1, rank()));
    }
    if (is<Sample>()) {
      for (const size_t input : {0, 1}) pair(input, {0, 1}, 0);
    }
  }

  void products() {
    const auto* integer = node_.as<IntegerProduct>();
    if (!(is<MatMul, BlockMatMul>() || (integer && !integer->conv())) || rank() < 2) return;
    keep(0, {rank() - 1});
    if (node_.as<FusingOperator>()->inferResult(inputs_).size() < rank()) {
      // A vector on the right takes the last axis away.
      for (size_t axis = 0; axis + 1 < rank(); ++axis) --rule_.inputs[0][axis];
    } else if (!node_.inputs[1]->isConstant() && !is<BlockMatMul>()) {
      keep(1, {rank(1) - 2});
    }
  }

  void attention(const Attention& op) {
    keep(0, {rank(0) - 1});
    for (const size_t input : {1, 2}) {
      if (inputs_.optional(input)) keep(input, {rank(input) - 2, rank(input) - 1});
    }
    if (inputs_.optional(3) && rank(3) > 0) keep(3, {rank(3) - 1});
    for (const size_t input : {0, 1, 2}) {
      if (const auto& order = op.orders[input]) {
        rule_.inputs[input] = permuted(rule_.inputs[input], inverted(*order));
      }
    }
    if (const auto& order = op.orders[3]) rule_.outputs[0] = permuted(rule_.outputs[0], *order);
  }

  void recurrent() {
    using enum Recurrent::Input;
    // The batch is the last axis but one, in all but the lengths.
    keep(Drive, {0, 2});
    for (const size_t state : {InitialHidden, InitialCell}) {
      if (inputs_.optional(state)) keep(state, {1});
    }
    if (inputs_.optional(Lengths)) pair(Lengths, {0, 1}, 1);
  }

  void movement() {
    if (const auto* op = node_.as<Transpose>()) {
      keep(0);
      rule_.outputs[0] = permuted(rule_.inputs[0], op->sourceAxes(rank()));
    }
    if (const auto* op = node_.as<Concat>()) {
      for (size_t input = 0; input < inputs_.size(); ++input) keep(input, {axisOf(op->axis)});
    }
    if (const auto* op = node_.as<Split>()) keep(0, {axisOf(op->axis)});
    if (is<Slice>()) keep(0, Slice::slicedAxes(inputs_).value());
    if (is<Expand, ConstantOfShape>()) {
      keep(0);
      rule_.shapeInput = 1;
    }
    if (is<Pad>()) {
      const auto widths = Pad::widths(inputs_).value();
      keepWhere([&](size_t axis) { return widths[axis] == Pad::Widths(); });
    }
    if (is<Tile>()) keepWhere([&](size_t axis) { return keepsLength(axis); });
  }

  bool keepsLength(size_t axis) const { return inputs_[0].dims[axis] == output_.dims[axis]; }

  void keepWhere(const auto& isUntouched) {
    for (size_t axis = 0; axis < rank(); ++axis) {
      if (isUntouched(axis)) pair(0, {axis, axis + 1}, axis);
    }
  }

  void resize(const Resize& op) {
    const Axes resized = op.resizedAxes(rank());
    const auto scales = inputs_.optional(2) ? inputs_[2].numbers().value() : std::vector<double>();
    using enum ResizeCoordinates;
    const bool mayShift =
        op.aspect != AspectPolicy::Stretch ||
        !std::ranges::contains(std::array{HalfPixel, PytorchHalfPixel, AlignCorners, Asymmetric},
                               op.sampling.coordinates);
    keepWhere([&](size_t axis) {
      const size_t index = std::ranges::find(resized, axis) - resized.begin();
      if (index == resized.size()) return true;
      return !mayShift && keepsLength(axis) && (scales.empty() || scales[index] == 1);
    });
    rule_.shapeInput = 3;
  }

  void gathers() {
    if (const auto* op = node_.as<GatherElements>()) {
      keep(0, {axisOf(op->axis)});
      keep(1);
    }
    if (const auto* op = node_.as<Gather>()) {
      const size_t axis = axisOf(op->axis);
      pair(0, {0, axis}, 0);
      gather(toSize(op->batchDims), axis, rank(1));
    }
    if (const auto* op = node_.as<GatherNd>()) {
      const size_t shared = toSize(op->batchDims);
      pair(0, {0, shared}, 0);
      gather(shared, shared, rank(1) - 1);
    }
  }

  /// The output has the `shared` axes, more of the data's up to `axis`, the indices' own up to
  /// `indexRank`, and then the last of the data's.
  void gather(size_t shared, size_t axis, size_t indexRank) {
    pair(1, {0, shared}, 0);
    pair(1, {shared, indexRank}, axis);
    const size_t tail = axis + indexRank - shared;
    pair(0, {rank() - (output_.rank() - tail), rank()}, tail);
  }

  const Node& node_;
  const Inputs inputs_;
  const TensorInfo& output_;
  AxisRule rule_;
};

}  // namespace

AxisRule axisRule(const Node& node, Inputs inputs, std::span<const TensorInfo> outputs) {
  return Labeller(node, inputs, outputs).label();
}

}  // namespace lanewise::batching
