#include "ops/table.h"

#include "base/error.h"
#include "ops/conv.h"
#include "ops/gather.h"
#include "ops/generate.h"
#include "ops/image.h"
#include "ops/matmul.h"
#include "ops/non_max_suppression.h"
#include "ops/normalize.h"
#include "ops/pad.h"
#include "ops/pointwise.h"
#include "ops/pool.h"
#include "ops/quantize.h"
#include "ops/reduce.h"
#include "ops/reshape.h"
#include "ops/resize.h"
#include "ops/split.h"
#include "ops/strided.h"
#include "ops/top_k.h"

namespace lanewise::ops {
namespace {

/// Reads attributes in order, which is the order that a braced list is evaluated in.
class Reader {
 public:
  explicit Reader(std::span<const double> numbers) : numbers_(numbers) {}

  double number() {
    if (next_ == numbers_.size()) fail(ErrorCode::Internal, "an attribute is missing");
    return numbers_[next_++];
  }
  int64_t integer() { return static_cast<int64_t>(number()); }
  size_t size() { return checkedDimension(integer()); }
  bool flag() { return number() != 0; }
  template <class Enum>
  Enum choice() {
    return static_cast<Enum>(integer());
  }
  /// A count, and then that many integers.
  std::vector<int64_t> list() {
    std::vector<int64_t> items(size());
    for (int64_t& item : items) item = integer();
    return items;
  }
  std::array<float, 3> channels() {
    std::array<float, 3> items{};
    for (float& item : items) item = static_cast<float>(number());
    return items;
  }
  WindowAttributes window() {
    return {.strides = list(), .dilations = list(), .pads = list(), .autoPad = choice<AutoPad>()};
  }

 private:
  std::span<const double> numbers_;
  size_t next_ = 0;
};

template <class Op>
OperatorPtr plain(Reader& /*read*/) {
  return make<Op>();
}

template <class Op>
OperatorPtr alongAxis(Reader& read) {
  return make<Op>({read.integer()});
}

template <class Op>
OperatorPtr scaling(Reader& read) {
  return make<Op>({.to = read.choice<DType>(), .axis = read.integer()});
}

template <Reduction R, bool Mean = false>
OperatorPtr reduction(Reader& read) {
  return make<Reduce>(
      {.reduction = R, .mean = Mean, .keepDims = read.flag(), .promoted = read.choice<DType>()});
}

OperatorPtr argExtreme(Reader& read) {
  return make<ArgExtreme>(
      {.search = {.largest = read.flag()}, .axis = read.integer(), .keepDims = read.flag()});
}

OperatorPtr conv(Reader& read) {
  const auto op = std::make_shared<Conv>(ConvAttributes{read.window(), read.integer()});
  if (read.flag()) op->epilogue = {{Function::Add}};
  return op;
}

OperatorPtr pool(Reader& read) {
  return make<Pool>(
      {.pooling = read.choice<Pooling>(), .kernel = read.list(), .window = read.window()});
}

OperatorPtr resize(Reader& read) {
  return make<Resize>({.sampling = {.interpolation = read.choice<Interpolation>(),
                                    .coordinates = read.flag() ? ResizeCoordinates::AlignCorners
                                                               : ResizeCoordinates::HalfPixel,
                                    .rounding = NearestRounding::HalfUp,
                                    .antialias = read.flag()},
                       .axes = read.list()});
}

OperatorPtr fromPixels(Reader& read) {
  return make<FromPixels>({.height = read.size(),
                           .width = read.size(),
                           .rows = {read.size(), read.size()},
                           .columns = {read.size(), read.size()},
                           .channelsFirst = read.flag(),
                           .bgr = read.flag(),
                           .scale = read.channels(),
                           .bias = read.channels(),
                           .fill = read.channels()});
}

struct Row {
  std::string_view name;
  OperatorPtr (*make)(Reader&);
};

constexpr auto kRows = std::to_array<Row>({
    {"ArgExtreme", argExtreme},
    {"Cast", [](Reader& read) { return make<Cast>({read.choice<DType>()}); }},
    {"Concat", alongAxis<Concat>},
    {"ConstantOfShape", plain<ConstantOfShape>},
    {"Conv", conv},
    {"CumSum", [](Reader& read) { return make<CumSum>({read.flag(), read.flag()}); }},
    {"Dequantize", scaling<Dequantize>},
    {"Expand", plain<Expand>},
    {"FromPixels", fromPixels},
    {"Gather", alongAxis<Gather>},
    {"GatherElements", alongAxis<GatherElements>},
    {"LayerNorm", [](Reader& read) { return make<LayerNorm>({read.integer(), read.number()}); }},
    {"MatMul", plain<MatMul>},
    {"NonMaxSuppression", [](Reader& read) { return make<NonMaxSuppression>({read.flag()}); }},
    {"Pad", [](Reader& read) { return make<Pad>({read.choice<PadMode>()}); }},
    {"Pool", pool},
    {"Quantize", scaling<Quantize>},
    {"Range", plain<Arange>},
    {"ReduceMax", reduction<Reduction::Max>},
    {"ReduceMean", reduction<Reduction::Sum, true>},
    {"ReduceMin", reduction<Reduction::Min>},
    {"ReduceProduct", reduction<Reduction::Product>},
    {"ReduceSum", reduction<Reduction::Sum>},
    {"Reshape", [](Reader& /*read*/) { return make<Reshape>({}); }},
    {"Resize", resize},
    {"Slice", plain<Slice>},
    {"Softmax", [](Reader& read) { return make<Softmax>({read.integer(), read.flag()}); }},
    {"Split", alongAxis<Split>},
    {"Squeeze", plain<Squeeze>},
    {"Tile", plain<Tile>},
    {"TopK", [](Reader& read) { return make<TopK>({read.integer(), read.flag()}); }},
    {"Transpose", [](Reader& read) { return make<Transpose>({read.list()}); }},
    {"Unsqueeze", plain<Unsqueeze>},
    {"Where", plain<Where>},
});

/// The rows after `kRows`, one for each of `kFunctions`.
OperatorPtr function(Function function, Reader& read) {
  const auto promoted = read.choice<DType>();
  return make<Pointwise>(
      {.steps = {{function, read.number(), read.number()}}, .promoted = promoted});
}

}  // namespace

size_t findOperator(std::string_view name) {
  for (size_t row = 0; row < kRows.size() + kFunctions.size(); ++row) {
    if (name == (row < kRows.size() ? kRows[row].name : kFunctions[row - kRows.size()].name)) {
      return row;
    }
  }
  fail(ErrorCode::Internal, "there is no operator called ", name);
}

OperatorPtr makeOperator(size_t row, std::span<const double> attributes) {
  Reader read(attributes);
  if (row < kRows.size()) return kRows[row].make(read);
  return function(static_cast<Function>(row - kRows.size()), read);
}

}  // namespace lanewise::ops
