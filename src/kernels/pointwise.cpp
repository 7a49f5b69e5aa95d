#include "kernels/pointwise.h"

#include <algorithm>
#include <complex>

#include "kernels/function_math.h"

namespace lanewise::kernels {
namespace {

using simd::kLanes;
using simd::Vector;

/// Both operands step by whole vectors, or by none over one vector of a repeated element.
struct Row {
  const void* a;
  const void* b;
  size_t aStep;
  size_t bStep;
  void* output;
  size_t count;
};

using RowKernel = void (*)(const ChainStep&, const Row&);

template <Function F, class V>
[[gnu::always_inline]] inline V apply(V a, V b, V alpha, V beta) {
  if constexpr (traitsOf(F).arity == 1) {
    return applyUnary<F>(a, alpha, beta);
  } else {
    return applyBinary<F>(a, b);
  }
}

template <Function F, class T>
void vectorRow(const ChainStep& step, const Row& row) {
  const auto* a = static_cast<const T*>(row.a);
  const auto* b = static_cast<const T*>(row.b);
  const size_t aStep = row.aStep * kLanes<T>;
  const size_t bStep = row.bStep * kLanes<T>;
  const auto alpha = simd::splat(static_cast<T>(step.alpha));
  const auto beta = simd::splat(static_cast<T>(step.beta));
  auto* output = static_cast<T*>(row.output);
  for (size_t left = row.count;; left -= kLanes<T>) {
    const Vector<T> result = apply<F>(simd::load(a), simd::load(b), alpha, beta);
    if (left <= kLanes<T>) [[unlikely]] {
      simd::storeFirst(output, result, left);
      return;
    }
    simd::store(output, result);
    output += kLanes<T>;
    a += aStep;
    b += bStep;
  }
}

/// How many vectors of float32 to take at once. The common cheap functions cost less than the loop
/// around them, and the common activations less than loading their constants for each vector.
constexpr size_t vectorsAtOnce(Function function) {
  using enum Function;
  const auto isAmong = [=](std::initializer_list<Function> list) {
    return std::ranges::contains(list, function);
  };
  if (isAmong({Add, Subtract, Multiply, Relu, Clamp, Affine})) return 8;
  return isAmong({HardSwish, LeakyRelu, PRelu, Sigmoid, Silu}) ? 4 : 1;
}

/// Unrolled, with fixed steps and a repeated operand in a register.
template <Function F, bool BRepeats>
void unrolledBlocks(const ChainStep& step, Row& row) {
  constexpr size_t kVectors = vectorsAtOnce(F);
  constexpr size_t kBlock = kVectors * kLanes<float>;
  const auto* a = static_cast<const float*>(row.a);
  const auto* b = static_cast<const float*>(row.b);
  auto* output = static_cast<float*>(row.output);
  const auto repeated = simd::load(b);
  const auto alpha = simd::splat(static_cast<float>(step.alpha));
  const auto beta = simd::splat(static_cast<float>(step.beta));
  size_t left = row.count;
  for (; left >= kBlock;
       left -= kBlock, a += kBlock, b += BRepeats ? 0 : kBlock, output += kBlock) {
    // A store in between would have the constants loaded again.
    std::array<simd::Floats, kVectors> results{};
    simd::unroll<kVectors>([&]<size_t V> {
      constexpr size_t kAt = V * kLanes<float>;
      results[V] =
          apply<F>(simd::load(a + kAt), BRepeats ? repeated : simd::load(b + kAt), alpha, beta);
    });
    simd::unroll<kVectors>([&]<size_t V> { simd::store(output + V * kLanes<float>, results[V]); });
  }
  row = {a, b, row.aStep, row.bStep, output, left};
}

template <Function F>
void unrolledRow(const ChainStep& step, const Row& row) {
  Row rest = row;
  if (row.aStep != 0 && (row.bStep == 0 || traitsOf(F).arity == 1)) {
    unrolledBlocks<F, true>(step, rest);
  } else if (row.aStep != 0) {
    unrolledBlocks<F, false>(step, rest);
  }
  if (rest.count > 0) vectorRow<F, float>(step, rest);
}

template <class T>
void libraryRow(const ChainStep& step, const Row& row) {
  const auto function = libraryFunction(step.function);
  for (size_t i = 0; i < row.count; ++i) {
    static_cast<T*>(row.output)[i] =
        static_cast<T>(function(static_cast<const T*>(row.a)[i * row.aStep]));
  }
}

using Complex = std::complex<double>;

Complex applyToComplex(Function function, Complex a, Complex b) {
  switch (function) {
    case Function::Abs: return std::abs(a);
    case Function::Negate: return -a;
    case Function::Square: return a * a;
    case Function::Add: return a + b;
    case Function::Subtract: return a - b;
    case Function::Multiply: return a * b;
    case Function::Divide: return a / b;
    case Function::Equal: return a == b;
    default: return a != b;
  }
}

void complexRow(const ChainStep& step, const Row& row) {
  for (size_t i = 0; i < row.count; ++i) {
    static_cast<Complex*>(row.output)[i] =
        applyToComplex(step.function, static_cast<const Complex*>(row.a)[i * row.aStep],
                       static_cast<const Complex*>(row.b)[i * row.bStep]);
  }
}

template <Function F, class T>
constexpr RowKernel kernelFor() {
  constexpr auto kKind = std::is_floating_point_v<T> ? DTypeKind::Float : DTypeKind::Signed;
  if constexpr (!traitsOf(F).domain.holds(kKind)) {
    return nullptr;
  } else if constexpr (libraryFunction(F) != nullptr &&
                       !(hasFloatVersion(F) && std::is_same_v<T, float>)) {
    return libraryRow<T>;
  } else if constexpr (vectorsAtOnce(F) > 1 && std::is_same_v<T, float>) {
    return unrolledRow<F>;
  } else {
    return vectorRow<F, T>;
  }
}

template <class T>
constexpr auto kKernels = []<size_t... Index>(std::index_sequence<Index...>) {
  return std::array{kernelFor<static_cast<Function>(Index), T>()...};
}(std::make_index_sequence<kFunctions.size()>());

RowKernel findKernel(Function function, DType hub) {
  if (hub == DType::Complex128) return complexRow;
  return visitRealHub(hub, [=]<class T> { return kKernels<T>[std::to_underlying(function)]; });
}

/// Where a kernel should read a row of `operand`: in place, or from `spare` once it is filled.
const void* readable(RowOperand operand, size_t row, size_t elementSize, Vector<uint64_t>& spare) {
  const void* data = static_cast<const std::byte*>(operand.data) + row * operand.rowStep;
  if (!operand.repeats || elementSize == simd::kVectorBytes) return data;
  constexpr uint64_t kBothHalves = 0x100000001;
  spare = simd::splat(elementSize == 4 ? *static_cast<const uint32_t*>(data) * kBothHalves
                                       : *static_cast<const uint64_t*>(data));
  return &spare;
}

}  // namespace

void runChain(std::span<const ChainStep> steps, DType hub, RowOperand input,
              const RowOperand* operands, void* output, size_t count, size_t rows) {
  const size_t size = sizeOf(hub);
  Vector<uint64_t> spareA;
  Vector<uint64_t> spareB;
  for (const ChainStep& step : steps) {
    RowOperand other = step.isBinary() ? *operands++ : input;
    if (step.swapped) std::swap(input, other);
    const RowKernel kernel = findKernel(step.function, hub);
    Row row{.aStep = input.repeats ? 0U : 1U, .bStep = other.repeats ? 0U : 1U, .count = count};
    for (size_t index = 0; index < rows; ++index) {
      row.a = readable(input, index, size, spareA);
      row.b = readable(other, index, size, spareB);
      row.output = static_cast<std::byte*>(output) + index * count * size;
      kernel(step, row);
    }
    input = {output, false, count * size};
  }
}

}  // namespace lanewise::kernels
