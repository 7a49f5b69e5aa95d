#include <cstring>

#include "ops/pad.h"
#include "ops/split.h"
#include "ops/strided.h"
#include "support.h"
#include "tensor/compare.h"

namespace lanewise::testing {
namespace {

/// Of each size that an element can have.
DType anyWidth(Random& random) {
  using enum DType;
  return random.pick({Uint8, Float16, Float32, Float32, Int64, Complex128});
}

/// Checks that each element of `result` is the one of `source` at `origin(its coordinates)`.
void expectMoved(const Tensor& result, const Tensor& source, const auto& origin) {
  const size_t size = sizeOf(source.dtype());
  for (size_t index = 0; index < result.size(); ++index) {
    const size_t from = indexOf(origin(coordinatesOf(index, result.shape())), source.shape());
    if (std::memcmp(&result.bytes()[index * size], &source.bytes()[from * size], size) != 0) {
      FAIL("element ", index, " is not element ", from, " of the source");
    }
  }
}

TEST_CASE("transpose") {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    CAPTURE(round);
    const size_t rank = random.size(1, 5);
    const Tensor x =
        random.bits(anyWidth(random), random.shape(rank, 3 + 600 / (rank * rank * rank + 1)));
    Axes order;
    for (size_t axis = 0; axis < rank; ++axis) order.insert(random.size(0, axis), axis);
    expectMoved(runInPieces(random, ops::transpose(order), {x})[0], x,
                [&](const Shape& at) { return permuted(at, inverted(order)); });
  }
}

TEST_CASE("split, in any partition of its units, and concat back") {
  Random random(2);
  for (int round = 0; round < 400; ++round) {
    CAPTURE(round);
    Shape shape = random.shape(random.size(0, 2), random.pick({3, 40}));
    std::vector<int64_t> sizes(random.size(1, 5));
    size_t length = 0;
    for (int64_t& size : sizes) length += size = random.size(0, 4);
    const size_t axis = random.size(0, shape.size());
    shape.insert(axis, length);
    // Strings move as 8-byte handles, so any other dtype of that width stands for them.
    const Tensor x =
        random.bits(static_cast<DType>(round % std::to_underlying(DType::String)), shape);
    const auto parts =
        runInPieces(random, make<ops::Split>({axis}), {x, Tensor::vectorOf(sizes)}, sizes.size());

    size_t first = 0;
    for (const Tensor& part : parts) {
      expectMoved(part, x, [&](Shape at) {
        at[axis] += first;
        return at;
      });
      first += part.shape()[axis];
    }
    CHECK(equals(runInPieces(random, make<ops::Concat>({axis}), parts)[0], x, Equality::Bitwise));
  }
}

TEST_CASE("padding that wraps, however wide") {
  Random random(3);
  for (int round = 0; round < 200; ++round) {
    CAPTURE(round);
    const size_t rank = random.size(1, 4);
    const Tensor x = random.bits(anyWidth(random), random.shape(rank, 4));
    std::vector<int64_t> widths(2 * rank);
    for (int64_t& width : widths) width = random.pick({0, 0, 1, 5});
    const auto op = make<ops::Pad>({ops::PadMode::Wrap});
    const Tensor padded =
        runInPieces(random, op, {x, random.bits(x.dtype(), {}), Tensor::vectorOf(widths)})[0];
    expectMoved(padded, x, [&](Shape at) {
      for (size_t axis = 0; axis < rank; ++axis) at[axis] += widths[axis] * (x.shape()[axis] - 1);
      return at;
    });
  }
}

}  // namespace
}  // namespace lanewise::testing
