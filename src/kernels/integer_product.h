#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "kernels/pointwise.h"
#include "tensor/dtype.h"

// What the kernels that multiply 8-bit activations by 8-bit weights share. Their sums are exact.
namespace lanewise::kernels {

/// How products are summed into 32-bit lanes.
enum class Dot : uint8_t {
  /// Two at a time, of values widened to 16 bits. Every host has it.
  Shorts,
  /// Four at a time, by way of 16-bit sums of two, which only small weights keep from saturating.
  BytePairs,
  /// Four at a time in one instruction, which reads activations as unsigned, as AVX-VNNI does,
  UnsignedBytes,
  /// or as signed, as Arm does.
  SignedBytes,
};

/// The largest magnitude of a weight that `Dot::BytePairs` is exact for.
inline constexpr int32_t kSmallWeight = 64;

constexpr size_t productsPerLane(Dot dot) { return dot == Dot::Shorts ? 2 : 4; }

/// Weights are packed, and sums computed, in panels of this many columns or channels.
inline constexpr size_t kIntegerPanelWidth = 8;

/// The fastest that is exact on this host for signed weights from `low` to `high`.
Dot fastestDot(int32_t low, int32_t high);

/// Bytes that stand for their value minus a zero point.
struct Activations {
  const uint8_t* data;
  bool isSigned;
  int32_t zeroPoint;

  /// What to xor each byte with, so that it has the signedness that `dot` reads.
  uint8_t flipFor(Dot dot) const { return isSigned == (dot == Dot::SignedBytes) ? 0 : 0x80; }
  /// The zero point of the flipped bytes.
  int32_t zeroPointFor(Dot dot) const { return zeroPoint + (isSigned ? 1 : -1) * flipFor(dot); }
};

/// A matrix of weights as a model holds it, with a zero point for each column.
struct ByteMatrix {
  const uint8_t* data;
  bool isSigned;
  size_t rowStride;
  size_t columnStride;
  const int32_t* zeroPoints;

  /// Unsigned weights and their zero points are read 128 lower, so that all are signed.
  int32_t at(size_t row, size_t column) const {
    return static_cast<int8_t>(data[row * rowStride + column * columnStride] ^
                               (isSigned ? 0 : 0x80));
  }
  int32_t zeroPoint(size_t column) const { return zeroPoints[column] - (isSigned ? 0 : 128); }
};

/// What becomes of the sums. int32 takes them as they are, float32 takes
/// clamp(sum * scale + bias), and a byte takes clamp((sum + bias) * scale), rounded, plus
/// `zeroPoint`.
struct SumTarget {
  DType dtype = DType::Int32;
  void* data = nullptr;
  /// Elements from one row to the next.
  size_t stride = 0;
  /// Floats, by column.
  RowOperand scales;
  /// What every scale is multiplied by.
  float factor = 1;
  /// One for each column, or null: int32 for bytes, and otherwise floats.
  const void* bias = nullptr;
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();
  int32_t zeroPoint = 0;
};

}  // namespace lanewise::kernels
