#pragma once

#include <cstddef>
#include <span>

#include "tensor/shape.h"

// Walking several tensors together, each by strides of its own.
namespace lanewise::kernels {

/// Drops axes of length one, and merges neighbours that every operand walks as one axis. Then adds
/// leading axes of length one until there are `minRank`.
void collapseAxes(Shape& shape, std::span<Strides> operands, size_t minRank);

/// Where `strides` puts the item that is `index`th in row-major order over `shape`.
inline ptrdiff_t offsetOf(size_t index, std::span<const size_t> shape, const Strides& strides) {
  ptrdiff_t offset = 0;
  if (index == 0) return 0;
  for (size_t axis = shape.size() - 1; axis > 0; --axis) {
    offset += static_cast<ptrdiff_t>(index % shape[axis]) * strides[axis];
    index /= shape[axis];
  }
  return offset + static_cast<ptrdiff_t>(index) * strides[0];
}

/// A shape of two or more axes, cut into blocks of its last two: the units of work.
class Tiling {
 public:
  struct Tile {
    size_t plane;
    size_t row;
    size_t column;
    size_t rows;
    size_t columns;

    size_t size() const { return rows * columns; }
  };

  /// A tile holds up to `tileSize` elements, and spans up to `maxColumns` columns.
  Tiling(const Shape& shape, size_t tileSize, size_t maxColumns);

  const Shape& shape() const { return shape_; }
  size_t count() const { return planes_ * rowTiles_ * columnTiles_; }
  size_t largestTile() const { return tileRows_ * tileColumns_; }
  Tile tile(size_t index) const;
  /// Where `strides` puts the tile's first element.
  ptrdiff_t offset(const Tile& tile, const Strides& strides) const;

 private:
  Shape shape_;
  size_t tileColumns_;
  size_t tileRows_;
  size_t columnTiles_;
  size_t rowTiles_;
  size_t planes_;
};

}  // namespace lanewise::kernels
