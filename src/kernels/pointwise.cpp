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

/// The common functions that cost less than the loop around them, which is therefore unrolled.
constexpr bool isCheap(Function function) {
  using enum Function;
  return std::ranges::contains(std::array{Add, Subtract, Multiply, Relu, Clamp, Affine}, function);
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
  const auto next = [&] [[gnu::always_inline]] {
    Vector<T> result;
    if constexpr (traitsOf(F).arity == 1) {
      result = applyUnary<F>(simd::load(a), alpha, beta);
    } else {
      result = applyBinary<F>(simd::load(a), simd::load(b));
    }
    a += aStep;
    b += bStep;
    return result;
  };
  size_t left = row.count;
  if constexpr (std::is_same_v<T, float> && isCheap(F)) {
    constexpr size_t kVectors = 4;
    for (; left > kVectors * kLanes<T>; left -= kVectors * kLanes<T>) {
      std::array<Vector<T>, kVectors> results{};
      simd::unroll<kVectors>([&]<size_t V> { results[V] = next(); });
      simd::unroll<kVectors>([&]<size_t V> { simd::store(output + V * kLanes<T>, results[V]); });
      output += kVectors * kLanes<T>;
    }
  }
  for (;; left -= kLanes<T>, output += kLanes<T>) {
    const Vector<T> result = next();
    if (left <= kLanes<T>) [[unlikely]] {
      simd::storeFirst(output, result, left);
      return;
    }
    simd::store(output, result);
  }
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
  } else if constexpr (libraryFunction(F) != nullptr) {
    return libraryRow<T>;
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

/// Where a kernel should read `operand`: in place, or from `spare` once it is filled.
const void* readable(RowOperand operand, size_t elementSize, Vector<uint64_t>& spare) {
  if (!operand.repeats || elementSize == simd::kVectorBytes) return operand.data;
  constexpr uint64_t kBothHalves = 0x100000001;
  spare = simd::splat(elementSize == 4 ? *static_cast<const uint32_t*>(operand.data) * kBothHalves
                                       : *static_cast<const uint64_t*>(operand.data));
  return &spare;
}

}  // namespace

void runChain(std::span<const ChainStep> steps, DType hub, RowOperand input,
              const RowOperand* operands, void* output, size_t count) {
  Vector<uint64_t> spareA;
  Vector<uint64_t> spareB;
  for (const ChainStep& step : steps) {
    RowOperand other = step.isBinary() ? *operands++ : input;
    if (step.swapped) std::swap(input, other);
    findKernel(step.function, hub)(step, {.a = readable(input, sizeOf(hub), spareA),
                                          .b = readable(other, sizeOf(hub), spareB),
                                          .aStep = input.repeats ? 0U : 1U,
                                          .bStep = other.repeats ? 0U : 1U,
                                          .output = output,
                                          .count = count});
    input = {output};
  }
}

}  // namespace lanewise::kernels
