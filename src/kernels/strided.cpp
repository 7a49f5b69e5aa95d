#include "kernels/strided.h"

#include "base/size.h"

namespace lanewise::kernels {

void collapseAxes(Shape& shape, std::span<Strides> operands, size_t minRank) {
  for (size_t axis = shape.size(); axis-- > 0;) {
    const size_t next = axis + 1;
    const auto walksAsOne = [&](const Strides& strides) {
      return strides[axis] == strides[next] * static_cast<ptrdiff_t>(shape[next]);
    };
    if (shape[axis] != 1) {
      if (next == shape.size() || !std::ranges::all_of(operands, walksAsOne)) continue;
      shape[next] *= shape[axis];
    }
    shape.erase(axis);
    for (Strides& strides : operands) strides.erase(axis);
  }
  while (shape.size() < minRank) {
    shape.insert(0, 1);
    for (Strides& strides : operands) strides.insert(0, 0);
  }
}

Tiling::Tiling(const Shape& shape, size_t tileSize, size_t maxColumns)
    : shape_(shape),
      tileColumns_(std::clamp(shape.back(), size_t{1}, maxColumns)),
      tileRows_(std::max(std::min(tileSize / tileColumns_, shape[shape.size() - 2]), size_t{1})),
      columnTiles_(divideUp(shape.back(), tileColumns_)),
      rowTiles_(divideUp(shape[shape.size() - 2], tileRows_)),
      planes_(elementCount(std::span(shape).first(shape.size() - 2))) {}

Tiling::Tile Tiling::tile(size_t index) const {
  const Range columns = unitRange(index % columnTiles_, tileColumns_, shape_.back());
  index /= columnTiles_;
  const Range rows = unitRange(index % rowTiles_, tileRows_, shape_[shape_.size() - 2]);
  return {index / rowTiles_, rows.begin, columns.begin, rows.size(), columns.size()};
}

ptrdiff_t Tiling::offset(const Tile& tile, const Strides& strides) const {
  const size_t rowAxis = shape_.size() - 2;
  return offsetOf(tile.plane, std::span(shape_).first(rowAxis), strides) +
         static_cast<ptrdiff_t>(tile.row) * strides[rowAxis] +
         static_cast<ptrdiff_t>(tile.column) * strides.back();
}

}  // namespace lanewise::kernels
