#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "base/per_axis.h"
#include "tensor/shape.h"

namespace lanewise {

/// An integer that shape inference reasons about: a number, a number times a few symbols (such as
/// 12 * batch * length), or unknown. Arithmetic that leaves those forms, or overflows, is unknown.
class Dim {
 public:
  using Symbol = uint16_t;
  static constexpr Symbol kLastSymbol = 0xfffe;

  constexpr Dim() = default;
  constexpr Dim(int64_t number) : factor_(number), symbols_{} {}
  /// Symbols count from 1, and stand for lengths, so they are never negative.
  static Dim symbol(Symbol id);

  bool isNumber() const { return symbols_[0] == 0; }
  bool isUnknown() const { return symbols_[0] == kUnknown; }
  /// Whether this is a number or a product that cannot be below zero.
  bool isLength() const { return !isUnknown() && factor_ >= 0; }
  /// For a number only.
  int64_t number() const { return factor_; }

  /// Whether both are the same in every run. An unknown equals nothing.
  bool operator==(const Dim& other) const {
    return factor_ == other.factor_ && symbols_ == other.symbols_ && !isUnknown();
  }
  /// Whether they differ in every run.
  bool conflictsWith(Dim other) const {
    return isNumber() && other.isNumber() && factor_ != other.factor_;
  }

  friend Dim operator+(Dim a, Dim b);
  friend Dim operator-(Dim a, Dim b) { return a + b * -1; }
  friend Dim operator*(Dim a, Dim b);
  /// Truncates numbers. With symbols, it is known only where it is exact.
  friend Dim operator/(Dim a, Dim b);

 private:
  static constexpr Symbol kUnknown = 0xffff;

  int64_t factor_ = 1;
  /// In descending order, then zeros.
  std::array<Symbol, 4> symbols_{kUnknown};
};

using Dims = PerAxis<Dim>;

/// Anything but a number prints as `?`.
void appendTo(std::string& text, Dim dim);

/// For numbers only.
inline size_t toSize(Dim dim) { return checkedDimension(dim.number()); }
Shape toShape(const Dims& dims);

Dim product(std::span<const Dim> dims);

/// Of two dimensions that must be equal, the one that says more.
inline Dim moreExact(Dim a, Dim b) { return b.isNumber() || a.isUnknown() ? b : a; }

/// The shape that both broadcast to, by NumPy's rule.
Dims broadcast(const Dims& a, const Dims& b);

}  // namespace lanewise
