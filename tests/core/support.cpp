#include "support.h"

#include <cmath>
#include <cstring>

#include "graph/evaluate.h"
#include "tensor/compare.h"

namespace lanewise::testing {
namespace {

/// As a float, a NaN.
constexpr int kGarbage = 0xff;

std::vector<Range> randomPieces(Random& random, size_t units) {
  std::vector<Range> pieces;
  for (size_t begin = 0; begin < units;) {
    const size_t end = std::min(begin + random.size(1, units / 3 + 1), units);
    pieces.insert(pieces.begin() + random.size(0, pieces.size()), {begin, end});
    begin = end;
  }
  return pieces;
}

}  // namespace

Shape Random::shape(size_t rank, size_t most) {
  Shape lengths;
  while (lengths.size() < rank) lengths.push_back(size(1, most));
  return lengths;
}

Tensor Random::floats(const Shape& shape) {
  Tensor tensor(DType::Float32, shape);
  for (float& value : tensor.elements<float>())
    value = static_cast<float>(size(0, 2000)) / 1000 - 1;
  return tensor;
}

Tensor Random::bits(DType dtype, const Shape& shape) {
  Tensor tensor(dtype, shape);
  for (uint8_t& value : tensor.elements<uint8_t>()) value = size(0, 255);
  return tensor;
}

std::vector<Tensor> runInPieces(Random& random, const OperatorPtr& op,
                                const std::vector<Tensor>& inputs, size_t outputCount) {
  const std::vector<TensorInfo> infos(inputs.begin(), inputs.end());
  std::vector<const TensorInfo*> arguments;
  arguments.reserve(infos.size());
  for (const TensorInfo& info : infos) arguments.push_back(&info);
  std::vector<TensorInfo> whole(outputCount);
  inferOutputs(*op, arguments, whole);
  std::vector<TensorInfo> pieced = whole;
  evaluate(*op, arguments, whole);

  for (TensorInfo& output : pieced) {
    output.setStorage(Storage::allocate(output.dtype, output.size()));
    std::memset(output.data, kGarbage, output.bytes() + Buffer::kSlack);
  }
  const Plan plan = makePlan(*op, arguments, pieced);
  const Buffer scratch(plan.scratchBytes);
  const Buffer workspace(plan.workspaceBytes);
  std::memset(scratch.data(), kGarbage, scratch.size());
  for (const Stage& stage : plan.stages) {
    for (const Range piece : randomPieces(random, stage.units)) {
      std::memset(workspace.data(), kGarbage, workspace.size());
      stage.run({arguments, pieced, scratch.data(), workspace.data()}, piece);
    }
  }

  std::vector<Tensor> results;
  for (size_t index = 0; index < outputCount; ++index) {
    const std::span slack(pieced[index].data + pieced[index].bytes(), Buffer::kSlack);
    REQUIRE(std::ranges::count(slack, std::byte{kGarbage}) == slack.size());
    REQUIRE(equals(pieced[index].tensor(), whole[index].tensor(), Equality::Bitwise));
    results.push_back(pieced[index].tensor());
  }
  return results;
}

void expectClose(const Tensor& actual, const std::vector<double>& expected, double tolerance) {
  REQUIRE(actual.size() == expected.size());
  double largest = 0;
  for (const double value : expected) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  for (size_t index = 0; index < expected.size(); ++index) {
    const double got = actual.elements<float>()[index];
    const double wanted = expected[index];
    if (got == wanted || (std::isnan(got) && std::isnan(wanted))) continue;
    if (!(std::abs(got - wanted) <= tolerance * largest)) {
      FAIL("element ", index, " is ", got, " and not ", wanted);
    }
  }
}

Shape coordinatesOf(size_t index, const Shape& shape) {
  Shape coordinates = shape;
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
    coordinates[axis] = index % shape[axis];
  return coordinates;
}

size_t indexOf(const Shape& coordinates, const Shape& shape) {
  const size_t* coordinate = coordinates.end() - shape.size();
  size_t index = 0;
  for (const size_t length : shape) index = index * length + *coordinate++ % length;
  return index;
}

}  // namespace lanewise::testing
