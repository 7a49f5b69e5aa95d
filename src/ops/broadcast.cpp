#include "ops/broadcast.h"

#include "kernels/convert.h"
#include "kernels/copy.h"

namespace lanewise::ops {
namespace {

constexpr size_t kTileSize = 2048;

}  // namespace

Broadcast::Broadcast(Planner& plan, std::span<const Operand> operands, const Shape& output,
                     bool mayRepeat)
    : tiling_(arrange(operands, output, strides_)),
      bufferBytes_(tiling_.largestTile() * sizeOf(DType::Complex128)),
      mayRepeat_(mayRepeat),
      readsInPlace_(tiling_.shape().size() == 2 &&
                    tiling_.largestTile() <= tiling_.shape().back()) {
  readers_.reserve(operands.size());
  for (const Operand& operand : operands) {
    const ptrdiff_t step = strides_[readers_.size()].back();
    readsInPlace_ &= operand.dtype == operand.readAs && (step == 1 || (step == 0 && mayRepeat));
    readers_.push_back({operand.slot, operand.dtype, operand.readAs});
  }
  plan.reserveWorkspace((1 + operands.size()) * bufferBytes_);
}

kernels::Tiling Broadcast::arrange(std::span<const Operand> operands, Shape shape,
                                   std::vector<Strides>& strides) {
  strides.reserve(operands.size() + 1);
  for (const Operand& operand : operands) {
    strides.push_back(broadcastStrides(operand.shape, shape.size()));
  }
  strides.push_back(contiguousStrides(shape));
  kernels::collapseAxes(shape, strides, 2);
  // A long row is a tile by itself, so that a column of values reads as one element for each.
  return {shape, shape.back() >= kTileSize / 8 ? 1 : kTileSize, kTileSize};
}

kernels::RowOperand Broadcast::read(const Frame& frame, size_t index,
                                    const kernels::Tiling::Tile& tile, Row& filled) const {
  const Reader& reader = readers_[index];
  const Strides& strides = strides_[index];
  const auto size = static_cast<ptrdiff_t>(sizeOf(reader.dtype));
  const auto columns = static_cast<ptrdiff_t>(tile.columns);
  const ptrdiff_t columnStride = strides.back();
  const ptrdiff_t rowStride = tile.rows == 1 ? columnStride * columns : strides[strides.size() - 2];
  const bool repeats = mayRepeat_ && columnStride == 0 && rowStride == 0;
  const bool inPlace = repeats || (columnStride == 1 && rowStride == columns);
  const std::byte* source = frame.at(reader.slot) + tiling_.offset(tile, strides) * size;
  if (inPlace && reader.dtype == reader.readAs) return {source, repeats};

  std::byte* buffer = frame.workspace + (1 + index) * bufferBytes_;
  if (filled.source == source && filled.size == tile.size()) return {buffer, repeats};
  filled = {source, tile.size()};
  if (!inPlace) {
    std::byte* target = reader.dtype == reader.readAs ? buffer : spareTile(frame);
    kernels::copyGrid(source, {rowStride * size, columnStride * size}, target,
                      {columns * size, size}, tile.rows, tile.columns, sizeOf(reader.dtype));
    source = target;
  }
  if (source != buffer) {
    kernels::convert(reader.dtype, source, reader.readAs, buffer, repeats ? 1 : tile.size());
  }
  return {buffer, repeats};
}

}  // namespace lanewise::ops
