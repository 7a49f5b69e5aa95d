#include "kernels/normalize.h"

#include <functional>
#include <limits>

#include "kernels/reduce.h"
#include "simd/math.h"

namespace lanewise::kernels {
namespace {

using simd::kLanes;
using simd::load;
using simd::Vector;

/// The vectors of one softmax: a row cut into pieces, or a few columns side by side.
template <class T, bool IsRow>
struct Line {
  size_t length;
  /// The step between vectors, and the lanes in use. For columns only.
  size_t step;
  size_t lanes;

  /// Calls `visit(offset, lanes in use)` for each vector.
  [[gnu::always_inline]] void forEach(const auto& visit) const {
    if constexpr (IsRow) {
      size_t at = 0;
      for (; at + kLanes<T> <= length; at += kLanes<T>) visit(at, kLanes<T>);
      if (at < length) visit(at, length - at);
    } else {
      for (size_t index = 0; index < length; ++index) visit(index * step, lanes);
    }
  }

  static Vector<T> across(const auto& combine, Vector<T> partial) {
    return IsRow ? simd::foldLanes(combine, partial) : partial;
  }
};

template <class T, bool IsRow>
void softmaxLine(Line<T, IsRow> line, bool logarithm, const T* input, T* output) {
  constexpr T kLowest = -std::numeric_limits<T>::infinity();
  const auto read = [&](size_t at, size_t lanes) {
    return lanes == kLanes<T> ? load(input + at)
                              : simd::keepFirst(load(input + at), lanes, kLowest);
  };
  // A NaN may be missed here, since it reaches the sum anyway.
  Vector<T> top = simd::splat(kLowest);
  line.forEach([&](size_t at, size_t lanes) { top = simd::atLeast(top, read(at, lanes)); });
  top = line.across(simd::atLeast<Vector<T>>, top);

  Vector<T> sum{};
  line.forEach([&](size_t at, size_t lanes) {
    const Vector<T> power = simd::expOfNegative(read(at, lanes) - top);
    sum += power;
    simd::storeFirst(output + at, power, lanes);
  });
  sum = line.across(std::plus(), sum);

  if (logarithm) {
    const auto shift = simd::mapLanes([](double lane) { return std::log(lane); }, sum);
    line.forEach([&](size_t at, size_t lanes) {
      simd::storeFirst(output + at, load(input + at) - top - shift, lanes);
    });
    return;
  }
  const Vector<T> scale = 1 / sum;
  line.forEach([&](size_t at, size_t lanes) {
    simd::storeFirst(output + at, load(output + at) * scale, lanes);
  });
}

template <class T>
void softmaxOf(bool logarithm, AxisSplit shape, const T* input, T* output, Range units) {
  const auto [outerCount, length, inner] = shape;
  if (inner == 1) {
    for (size_t row = units.begin; row < units.end; ++row) {
      softmaxLine<T, true>({length, 0, 0}, logarithm, input + row * length, output + row * length);
    }
    return;
  }
  forEachRow(units, inner, [&](size_t outer, Range columns) {
    for (size_t column = columns.begin; column < columns.end; column += kLanes<T>) {
      const size_t at = outer * length * inner + column;
      softmaxLine<T, false>({length, inner, std::min(kLanes<T>, columns.end - column)}, logarithm,
                            input + at, output + at);
    }
  });
}

template <class T>
void standardizeRow(T epsilon, DType hub, size_t length, const T* input, T* output) {
  const Line<T, true> line{length, 0, 0};
  const auto meanOf = [&](const T* row) {
    T sum = 0;
    reduce(Reduction::Sum, hub, {1, length, 1}, row, &sum, {0, 1});
    return sum / static_cast<T>(length);
  };
  // Squaring after centring stays accurate when the mean is large.
  const T mean = meanOf(input);
  line.forEach([&](size_t at, size_t lanes) {
    const Vector<T> centred = load(input + at) - mean;
    simd::storeFirst(output + at, centred * centred, lanes);
  });
  const T scale = 1 / std::sqrt(meanOf(output) + epsilon);
  line.forEach([&](size_t at, size_t lanes) {
    simd::storeFirst(output + at, (load(input + at) - mean) * scale, lanes);
  });
}

void visitFloatHub(DType hub, const auto& visitor) {
  if (hub == DType::Float64) return visitor.template operator()<double>();
  visitor.template operator()<float>();
}

}  // namespace

void softmax(bool logarithm, DType hub, AxisSplit shape, const void* input, void* output,
             Range units) {
  visitFloatHub(hub, [&]<class T> {
    softmaxOf(logarithm, shape, static_cast<const T*>(input), static_cast<T*>(output), units);
  });
}

void standardize(double epsilon, DType hub, size_t length, const void* input, void* output,
                 Range rows) {
  visitFloatHub(hub, [&]<class T> {
    for (size_t row = rows.begin; row < rows.end; ++row) {
      standardizeRow(static_cast<T>(epsilon), hub, length,
                     static_cast<const T*>(input) + row * length,
                     static_cast<T*>(output) + row * length);
    }
  });
}

}  // namespace lanewise::kernels
