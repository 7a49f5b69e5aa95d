#include "graph/dim.h"

#include <algorithm>
#include <functional>

#include "base/error.h"

namespace lanewise {

Dim Dim::symbol(Symbol id) {
  Dim dim = 1;
  dim.symbols_[0] = id;
  return dim;
}

Dim operator+(Dim a, Dim b) {
  if (a == 0) return b;
  if (b == 0) return a;
  if (a.symbols_ != b.symbols_ || a.isUnknown()) return {};
  if (__builtin_add_overflow(a.factor_, b.factor_, &a.factor_)) return {};
  return a.factor_ == 0 ? 0 : a;
}

Dim operator*(Dim a, Dim b) {
  if (a == 0 || b == 0) return 0;
  if (a.isUnknown() || b.isUnknown()) return {};
  if (__builtin_mul_overflow(a.factor_, b.factor_, &a.factor_)) return {};
  if (b.isNumber()) return a;
  std::array<Dim::Symbol, 8> merged{};
  std::ranges::merge(a.symbols_, b.symbols_, merged.begin(), std::greater());
  if (merged[a.symbols_.size()] != 0) return {};
  std::copy_n(merged.begin(), a.symbols_.size(), a.symbols_.begin());
  return a;
}

Dim operator/(Dim a, Dim b) {
  if (a.isUnknown() || b.isUnknown() || b == 0) return {};
  if (b == -1) return a * b;
  if (a.isNumber() && b.isNumber()) return a.factor_ / b.factor_;
  if (b.factor_ < 0 || a.factor_ % b.factor_ != 0) return {};
  a.factor_ /= b.factor_;
  for (const Dim::Symbol symbol : b.symbols_) {
    if (symbol == 0) break;
    const auto found = std::ranges::find(a.symbols_, symbol);
    if (found == a.symbols_.end()) return {};
    *std::shift_left(found, a.symbols_.end(), 1) = 0;
  }
  return a;
}

void appendTo(std::string& text, Dim dim) {
  if (dim.isNumber()) {
    appendTo(text, dim.number());
  } else {
    text += '?';
  }
}

Shape toShape(const Dims& dims) {
  Shape shape;
  for (const Dim dim : dims) shape.push_back(toSize(dim));
  return shape;
}

Dim product(std::span<const Dim> dims) {
  Dim result = 1;
  for (const Dim dim : dims) result = result * dim;
  return result;
}

Dims broadcast(const Dims& a, const Dims& b) {
  const bool aIsLonger = a.size() >= b.size();
  Dims result = aIsLonger ? a : b;
  const Dims& shorter = aIsLonger ? b : a;
  Dim* dim = result.end() - shorter.size();
  for (const Dim other : shorter) {
    if (*dim == 1) {
      *dim = other;
    } else if (other != 1 && other != *dim) {
      if (dim->conflictsWith(other)) {
        fail(ErrorCode::ShapeMismatch, "shapes ", a, " and ", b, " do not broadcast");
      }
      // Either of two symbols may turn out to be 1.
      if (!dim->isNumber()) *dim = other.isNumber() ? other : Dim();
    }
    ++dim;
  }
  return result;
}

}  // namespace lanewise
