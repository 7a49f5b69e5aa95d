#pragma once

#include <doctest/doctest.h>

#include <random>
#include <vector>

#include "graph/operator.h"

namespace lanewise::testing {

/// Seeded, so that a failure repeats.
class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) {}

  /// From `least` to `most`, inclusive.
  size_t size(size_t least, size_t most) { return least + engine_() % (most - least + 1); }
  bool flip() { return size(0, 1) == 1; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[size(0, choices.size() - 1)];
  }
  Shape shape(size_t rank, size_t most);
  /// Between -1 and 1.
  Tensor floats(const Shape& shape);
  /// Any bytes.
  Tensor bits(DType dtype, const Shape& shape);

 private:
  std::mt19937 engine_;
};

/// Runs an operator twice, once whole and once in random pieces of each stage in random order, in
/// memory that starts as garbage. Checks that both give the same bytes and that neither writes past
/// an output.
std::vector<Tensor> runInPieces(Random& random, const OperatorPtr& op,
                                const std::vector<Tensor>& inputs, size_t outputCount = 1);

/// Checks each element to within `tolerance` of the largest expected one. NaN and the infinities
/// must match exactly.
void expectClose(const Tensor& actual, const std::vector<double>& expected, double tolerance);

/// The coordinates of an element.
Shape coordinatesOf(size_t index, const Shape& shape);
/// The element at some coordinates, which may have more axes than `shape`, with broadcasting.
size_t indexOf(const Shape& coordinates, const Shape& shape);

inline std::vector<double> numbersOf(const Tensor& tensor) {
  return TensorInfo(tensor).numbers().value();
}

}  // namespace lanewise::testing
