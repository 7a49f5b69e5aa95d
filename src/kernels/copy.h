#pragma once

#include <array>
#include <cstddef>

#include "base/size.h"
#include "kernels/strided.h"

// Moving data. An item is any run of bytes, so these serve every dtype.
namespace lanewise::kernels {

/// Steps in bytes between the items of a grid. Zero repeats, and negative reverses.
struct GridStrides {
  ptrdiff_t row;
  ptrdiff_t column;
};

void copyGrid(const std::byte* source, GridStrides from, std::byte* target, GridStrides to,
              size_t rows, size_t columns, size_t itemSize);

/// Copies `count` items that stand `sourceStep` bytes apart to places `targetStep` bytes apart.
inline void copyItems(const std::byte* source, ptrdiff_t sourceStep, std::byte* target,
                      ptrdiff_t targetStep, size_t count, size_t itemSize) {
  copyGrid(source, {0, sourceStep}, target, {0, targetStep}, 1, count, itemSize);
}

/// target[i] = source[indices[i]].
void gatherItems(const std::byte* source, const size_t* indices, std::byte* target, size_t count,
                 size_t itemSize);

/// target[i] = conditions[i] ? ifTrue[i] : ifFalse[i], for items of a dtype's size.
void selectItems(const bool* conditions, const void* ifTrue, const void* ifFalse, void* target,
                 size_t count, size_t itemSize);

/// Copies a strided view to a contiguous tensor: a transpose, a slice, a broadcast or a mix.
class StridedCopy {
 public:
  StridedCopy(const Shape& shape, const Strides& sourceStrides, size_t elementSize);

  size_t units() const { return tiling_.count(); }
  void run(const std::byte* source, std::byte* target, Range units) const;

 private:
  struct Layout {
    Shape shape;
    /// Of the source and of the target, in bytes.
    std::array<Strides, 2> strides;
    size_t itemSize;
    bool transposes;
  };
  static Layout arrange(const Shape& shape, const Strides& sourceStrides, size_t elementSize);
  static Tiling tile(const Layout& layout);

  Layout layout_;
  Tiling tiling_;
};

}  // namespace lanewise::kernels
