#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <initializer_list>
#include <ranges>
#include <type_traits>

namespace lanewise {

inline constexpr size_t kMaxRank = 12;

[[noreturn]] void failRank(size_t rank);

/// One `T` for each axis of a tensor, held without allocation.
template <class T>
class PerAxis {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;

  // The slots past `size_` are never read, so they are neither cleared nor copied.
  // NOLINTBEGIN(cppcoreguidelines-pro-type-member-init, modernize-use-equals-default)
  PerAxis() {}
  PerAxis(std::initializer_list<T> items) { append(items); }
  PerAxis(size_t count, T fill) {
    if (count > kMaxRank) failRank(count);
    while (size_ < count) push_back(fill);
  }
  PerAxis(std::from_range_t /*tag*/, const std::ranges::range auto& items) { append(items); }
  PerAxis(const PerAxis& other) { *this = other; }
  // NOLINTEND(cppcoreguidelines-pro-type-member-init, modernize-use-equals-default)
  ~PerAxis() = default;

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): copying onto itself is harmless
  [[clang::no_builtin]] PerAxis& operator=(const PerAxis& other) {
    size_ = other.size_;
    for (size_t axis = 0; axis < size_; ++axis) items_[axis] = other.items_[axis];
    return *this;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() { return items_; }
  T* end() { return items_ + size_; }
  const T* begin() const { return items_; }
  const T* end() const { return items_ + size_; }
  T& operator[](size_t axis) { return items_[checked(axis)]; }
  const T& operator[](size_t axis) const { return items_[checked(axis)]; }
  T& back() { return items_[checked(size_ - 1)]; }
  const T& back() const { return items_[checked(size_ - 1)]; }

  void push_back(T item) {
    if (size_ == kMaxRank) failRank(size_ + 1);
    items_[size_++] = item;
  }
  T pop_back() {
    const T last = back();
    --size_;
    return last;
  }
  void append(const std::ranges::range auto& items) {
    for (const auto& item : items) push_back(static_cast<T>(item));
  }
  void insert(size_t axis, T item) {
    push_back(item);
    std::rotate(begin() + checked(axis), end() - 1, end());
  }
  void erase(size_t axis) {
    std::shift_left(begin() + checked(axis), end(), 1);
    --size_;
  }

  PerAxis slice(size_t from, size_t to) const {
    assert(from <= to && to <= size_);
    return {std::from_range, std::ranges::subrange(begin() + from, begin() + to)};
  }
  bool contains(const T& item) const { return std::ranges::find(*this, item) != end(); }
  bool operator==(const PerAxis& other) const { return std::ranges::equal(*this, other); }

 private:
  /// For the fuzzers: a sanitiser sees nothing wrong in a slot past `size_`.
  size_t checked(size_t axis) const {
    assert(axis < size_);
    return axis;
  }

  size_t size_ = 0;
  union {
    T items_[kMaxRank];
  };
};

}  // namespace lanewise
