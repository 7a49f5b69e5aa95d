#include "runtime/batching/row_by_row.h"

#include <deque>
#include <unordered_map>

#include "graph/evaluate.h"
#include "kernels/quantize.h"
#include "ops/integer_product.h"
#include "ops/quantize.h"

namespace lanewise::batching {
namespace {

/// Inputs: the owner of each row, and floats. Gives the range of each row's request, as [rows, 2].
struct RequestRange final : Operator {
  OperatorTraits traits() const override { return {.name = "RequestRange"}; }
  DType inferType(Inputs /*inputs*/) const override { return DType::Float32; }
  void infer(Inputs inputs, Outputs outputs) const override {
    outputs[0].setDims({inputs[0].dims[0], 2});
  }

  void prepare(Planner& plan) const override {
    const size_t rows = plan.inputs[0].size();
    const size_t rowSize = plan.inputs[1].size() / rows;
    plan.add(1, [=, values = plan.inputAs(1, DType::Float32)](const Frame& frame, Range /*units*/) {
      const auto* owners = frame.at<int32_t>(Planner::input(0));
      auto* ranges = frame.at<std::array<float, 2>>(Planner::output());
      for (size_t first = 0, end = 0; first < rows; first = end) {
        while (end < rows && owners[end] == owners[first]) ++end;
        const auto [low, high] = kernels::rangeWithZero(frame.at<float>(values) + first * rowSize,
                                                        (end - first) * rowSize);
        std::fill(ranges + first, ranges + end, std::array{low, high});
      }
    });
  }
};

struct RowByRowAttributes {
  OperatorPtr inner;
  Division division;
};

/// Inputs: the owner of each row, of which only the count matters, and then the inner operator's.
class RowByRow final : public WithAttributes<RowByRowAttributes> {
 public:
  using WithAttributes::WithAttributes;

  OperatorTraits traits() const override {
    const OperatorTraits own = inner->traits();
    return {.name = own.name, .parameters = {own.parameters.begin + 1, own.parameters.end + 1}};
  }

  DType inferType(Inputs inputs) const override {
    return inner->inferType(Inputs(std::span(inputs).subspan(1)));
  }

  void infer(Inputs inputs, Outputs outputs) const override {
    const Row row(*this, inputs);
    const Dim count = inputs[0].dims[0];
    for (size_t index = 0; index < outputs.size(); ++index) {
      if (!row.outputs[index].ranked) continue;
      Dims dims = row.outputs[index].dims;
      const auto [kind, axis] = division.outputs[index];
      if (kind == Share::Kind::Item) dims.insert(0, 1);
      dims[axis] = dims[axis] * count;
      outputs[index].setDims(dims);
    }
  }

  void prepare(Planner& plan) const override {
    const size_t count = plan.inputs[0].size();
    // A range of rows points the infos of its first at each in turn, so threads can share the
    // stage.
    const auto rows = std::make_shared<std::deque<Row>>();
    while (rows->size() < count) rows->emplace_back(*this, plan.inputs);
    Plan each = planRow(rows->front());
    plan.reserveWorkspace(each.memoryBytes());
    plan.add(count, [rows, strides = stridesOf(rows->front()), each = std::move(each)](
                        const Frame& frame, Range units) {
      Row& row = (*rows)[units.begin];
      for (size_t index = units.begin; index < units.end; ++index) {
        locate(row, frame, strides.data(), index);
        const Frame own{row.inputs, row.outputs, frame.workspace,
                        frame.workspace + each.scratchBytes};
        for (const Stage& stage : each.stages) stage.run(own, {0, stage.units});
      }
    });
  }

 private:
  /// The inner operator's inputs and outputs, as one row sees them.
  struct Row {
    Row(const RowByRow& op, Inputs given)
        : shares(given.size() - 1), outputs(op.division.outputs.size()) {
      for (size_t index = 0; index < shares.size(); ++index) {
        const TensorInfo* whole = given.optional(index + 1);
        inputs.push_back(whole ? &shares[index] : nullptr);
        if (!whole) continue;
        TensorInfo& share = shares[index] = *whole;
        const auto [kind, axis] = op.division.inputs[index];
        if (kind == Share::Kind::Whole) continue;
        share.setStorage(nullptr);
        share.symbolicElements.clear();
        if (kind == Share::Kind::Item)
          share.dims.erase(0);
        else
          share.dims[axis] = share.dims[axis] / given[0].dims[0];
      }
      inferOutputs(*op.inner, inputs, outputs);
    }

    std::vector<TensorInfo> shares;
    std::vector<const TensorInfo*> inputs;
    std::vector<TensorInfo> outputs;
  };

  Plan planRow(Row& row) const {
    if (!inner->traits().isView) return makePlan(*inner, row.inputs, row.outputs);
    Planner plan(row.inputs, row.outputs);
    plan.add(1, [bytes = row.outputs[0].bytes()](const Frame& frame, Range /*units*/) {
      std::copy_n(frame.inputs[0].data, bytes, frame.outputs[0].data);
    });
    return std::move(plan).finish();
  }

  /// The bytes from one row's share to the next, for each input and then each output.
  std::vector<size_t> stridesOf(const Row& row) const {
    std::vector<size_t> strides;
    for (size_t index = 0; index < row.shares.size(); ++index) {
      const bool isWhole = division.inputs[index].kind == Share::Kind::Whole;
      strides.push_back(isWhole ? 0 : row.shares[index].bytes());
    }
    for (const TensorInfo& output : row.outputs) strides.push_back(output.bytes());
    return strides;
  }

  static void locate(Row& row, const Frame& frame, const size_t* stride, size_t position) {
    for (size_t index = 0; index < row.shares.size(); ++index, ++stride) {
      if (!row.inputs[index]) continue;
      row.shares[index].data = frame.inputs[index + 1].data + position * *stride;
    }
    for (size_t index = 0; index < row.outputs.size(); ++index, ++stride) {
      row.outputs[index].data = frame.outputs[index].data + position * *stride;
    }
  }
};

/// An integer matrix product that takes all rows at once, each with its own zero point and scales.
/// Null for any other node. It matters because this is where a batch spends nearly all its time.
OperatorPtr groupedProduct(const Division& division) {
  using enum ops::IntegerProduct::Input;
  const auto* op = division.node->as<ops::IntegerProduct>();
  if (!op || op->conv() || op->rounded || !op->packed || op->packed->layout.matrices != 1 ||
      division.inputs.size() <= Scales || division.inputs[Activations].kind != Share::Kind::Slice) {
    return nullptr;
  }
  for (size_t index = 0; index < division.inputs.size(); ++index) {
    const bool isItem = division.inputs[index].kind == Share::Kind::Item;
    if (isItem != (index == ZeroPoint || index == Scales)) return nullptr;
  }
  const auto grouped = std::make_shared<ops::IntegerProduct>(*op);
  grouped->isGrouped = true;
  return grouped;
}

Values addDivided(Graph& graph, Division division, Value* owners, Values inputs) {
  if (OperatorPtr op = groupedProduct(division))
    return graph.add(std::move(op), std::move(inputs), 1);
  const Node& node = *division.node;
  if (node.as<ops::FitQuantization>() && division.inputs[0].kind == Share::Kind::Slice) {
    // The two ends of a range give the scale that all its values would.
    inputs[0] = graph.add(make<RequestRange>(), {owners, inputs[0]});
    division.inputs[0] = {Share::Kind::Item};
  }
  inputs.insert(inputs.begin(), owners);
  return graph.add(make<RowByRow>({node.op, std::move(division)}), std::move(inputs),
                   node.outputs.size());
}

}  // namespace

Graph divideByRows(const Graph& source, std::span<const Division> divisions) {
  // A nested graph shares the constants, and its symbols differ from those that operators hold.
  Graph graph = source.nested();
  std::unordered_map<const Value*, Value*> copies;
  const auto copyOf = [&](Value* value) { return copies.try_emplace(value, value).first->second; };
  for (const Port& input : source.inputs()) {
    copies[input.value] = graph.addInput(input, input.value->info.dtype);
  }
  Value* owners = graph.addInput({.declaredShape = std::vector<DeclaredDim>(1)}, DType::Int32);

  auto next = divisions.begin();
  for (const Node& node : source.nodes()) {
    Values inputs;
    for (Value* input : node.inputs) inputs.push_back(copyOf(input));
    graph.nameNodes(node.name);
    const Values outputs = next != divisions.end() && next->node == &node
                               ? addDivided(graph, *next++, owners, std::move(inputs))
                               : graph.add(node.op, std::move(inputs), node.outputs.size());
    for (size_t index = 0; index < outputs.size(); ++index) {
      copies[node.outputs[index]] = outputs[index];
    }
  }
  for (Port output : source.outputs()) {
    output.value = copyOf(output.value);
    graph.addOutput(std::move(output));
  }
  return graph;
}

}  // namespace lanewise::batching
