#include "base/error.h"
#include "formats/onnx/attributes.h"
#include "formats/onnx/lowerings.h"
#include "formats/onnx/tensor_proto.h"
#include "ops/gather.h"
#include "ops/generate.h"
#include "ops/pad.h"
#include "ops/reshape.h"
#include "ops/split.h"
#include "ops/strided.h"

namespace lanewise::onnx {
namespace {

Value* tensorAttribute(const NodeContext& node) {
  const Attribute* value = node.find("value");
  return value && value->tensor ? node.graph.constant(parseTensor(*value->tensor).tensor) : nullptr;
}

Lowered lowerConstant(const NodeContext& node) {
  if (Value* value = tensorAttribute(node)) return value;
  for (const std::string_view suffix : {"", "s"}) {
    Value* list = nullptr;
    if (const Attribute* given = node.find(join({"value_int", suffix}))) {
      list = node.integers(given->integers);
    } else if (given = node.find(join({"value_float", suffix})); given) {
      list = node.graph.constant(Tensor::vectorOf(given->floats));
    } else if (given = node.find(join({"value_string", suffix})); given) {
      list = node.graph.constant(stringTensor({given->strings.size()}, given->strings));
    }
    if (list) return suffix.empty() ? node.reshape(list, node.integers({})) : list;
  }
  failMissing("value");
}

Lowered lowerConstantOfShape(const NodeContext& node) {
  Value* value = tensorAttribute(node);
  return node.fill(value ? value : node.graph.scalar(0, DType::Float32), node.input(0));
}

Lowered lowerShape(const NodeContext& node) {
  return node.add<ops::ShapeOf>({node.integer("start", 0), node.integer("end", INT64_MAX)},
                                {node.input(0)});
}

Lowered lowerSize(const NodeContext& node) {
  return node.add<ops::Reduce>({.reduction = ops::Reduction::Product, .keepDims = false},
                               {node.shapeOf(node.input(0))});
}

Lowered lowerReshape(const NodeContext& node) {
  return node.add<ops::Reshape>(
      {.zeroCopies = !node.flag("allowzero")},
      {node.input(0), node.required(node.listOrInput("shape", 1), "shape")});
}

Lowered lowerSqueeze(const NodeContext& node) {
  Value* axes = node.listOrInput("axes", 1);
  return node.add<ops::Squeeze>(
      {node.input(0), axes && product(axes->info.dims) == 0 ? nullptr : axes});
}

Lowered lowerUnsqueeze(const NodeContext& node) {
  return node.add<ops::Unsqueeze>(
      {node.input(0), node.required(node.listOrInput("axes", 1), "axes")});
}

Lowered lowerSlice(const NodeContext& node) {
  return node.add<ops::Slice>({node.input(0),
                               node.required(node.listOrInput("starts", 1), "starts"),
                               node.required(node.listOrInput("ends", 2), "ends"),
                               node.listOrInput("axes", 3), node.optionalInput(4)});
}

Lowered lowerSplit(const NodeContext& node) {
  const bool counted = node.find("num_outputs") != nullptr;
  if (counted && std::cmp_not_equal(node.integer("num_outputs"), node.outputCount)) {
    fail(ErrorCode::InvalidModel, "num_outputs is not its count of ", node.outputCount, " outputs");
  }
  Value* sizes = node.listOrInput("split", 1);
  // The first version has its sizes in the dtype of the data.
  if (sizes && node.opset < 2) sizes = node.cast(sizes, DType::Int64);
  return node.graph.add(make<ops::Split>({.axis = node.integer("axis", 0), .mayBeUneven = counted}),
                        {node.input(0), sizes}, node.outputCount);
}

Lowered lowerPad(const NodeContext& node) {
  using enum ops::PadMode;
  constexpr std::array kModes{Constant, Edge, Reflect, Wrap};
  Value* x = node.input(0);
  Value* widths = node.required(node.listOrInput(node.opset < 2 ? "paddings" : "pads", 1), "pads");
  Value* fill = node.find("value") ? node.number(node.real("value"), x) : node.optionalInput(2);
  if (fill && product(fill->info.dims) == 0) fill = nullptr;
  return node.add<ops::Pad>(
      {kModes[node.choiceIndex("mode", {"constant", "edge", "reflect", "wrap"})]},
      {x, fill, widths, node.optionalInput(3)});
}

Lowered lowerCenterCropPad(const NodeContext& node) {
  const Term x = node[0];
  const Term axes =
      node.term(node.integers(node.find("axes") ? integersOf(node, "axes") : x.axesFrom(0)));
  const Term growth = x.list({node[1]}) - x.shape().gather(axes);
  const Term before = growth / 2;
  return x.then(make<ops::Pad>({}), {nullptr, x.list({before, growth - before}), axes});
}

Lowered lowerTile(const NodeContext& node) {
  const Term x = node[0];
  if (node.opset >= 6) return x.then(make<ops::Tile>(), {node[1]});
  // The first version repeats along one axis.
  const Term once = x.list({1}).expand({x.rank()});
  return x.then(make<ops::Tile>(), {once.scatter(x.list({node[2]}), x.list({node[1]}), {0})});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"CenterCropPad", lowerCenterCropPad},
    {"Concat",
     [](const NodeContext& node) -> Lowered {
       const int64_t axis = node.opset < 4 ? node.integer("axis", 1) : node.integer("axis");
       return node.concat(node.variadicInputs(), axis);
     }},
    {"Constant", lowerConstant},
    {"ConstantOfShape", lowerConstantOfShape},
    {"Expand",
     [](const NodeContext& node) -> Lowered {
       return node.add<ops::Expand>({node.input(0), node.input(1)});
     }},
    {"Flatten",
     [](const NodeContext& node) -> Lowered {
       return node.add<ops::Flatten>({node.integer("axis", 1)}, {node.input(0)});
     }},
    {"Gather",
     [](const NodeContext& node) -> Lowered {
       return node.add<ops::Gather>({node.integer("axis", 0)}, {node.input(0), node.input(1)});
     }},
    {"GatherElements",
     [](const NodeContext& node) -> Lowered {
       return node.add<ops::GatherElements>({node.integer("axis", 0)},
                                            {node.input(0), node.input(1)});
     }},
    {"GatherND",
     [](const NodeContext& node) -> Lowered {
       return node.add<ops::GatherNd>({node.integer("batch_dims", 0)},
                                      {node.input(0), node.input(1)});
     }},
    {"Pad", lowerPad},
    {"Range",
     [](const NodeContext& node) -> Lowered {
       return node.add<ops::Arange>({node.input(0), node.input(1), node.input(2)});
     }},
    {"Reshape", lowerReshape},
    {"Shape", lowerShape},
    {"Size", lowerSize},
    {"Slice", lowerSlice},
    {"Split", lowerSplit},
    {"Squeeze", lowerSqueeze},
    {"Tile", lowerTile},
    {"Transpose",
     [](const NodeContext& node) -> Lowered {
       return node.add<ops::Transpose>({node.list("perm")}, {node.input(0)});
     }},
    {"Unsqueeze", lowerUnsqueeze},
});

}  // namespace

std::span<const Lowering> movementLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
