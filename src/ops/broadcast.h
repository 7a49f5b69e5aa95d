#pragma once

#include <vector>

#include "graph/plan.h"
#include "kernels/pointwise.h"
#include "kernels/strided.h"

namespace lanewise::ops {

/// The driver of elementwise operators. It cuts the output into short contiguous tiles, and hands
/// out each input's share of a tile as a plain row, broadcast and converted where need be. So row
/// kernels see neither shapes nor rare dtypes, and narrow inner dimensions cost little.
class Broadcast {
 public:
  static constexpr size_t kMaxOperands = 8;

  struct Operand {
    Slot slot;
    Shape shape;
    DType dtype;
    DType readAs;
  };

  /// `mayRepeat` allows a row that is one element throughout to be handed out as that element.
  Broadcast(Planner& plan, std::span<const Operand> operands, const Shape& output, bool mayRepeat);

  size_t units() const { return tiling_.count(); }

  /// Calls `compute(rows, elements)` for each tile, with one row for each operand.
  void run(const Frame& frame, Range units, const auto& compute) const {
    run(frame, units, false,
        [&](const kernels::RowOperand* rows, Range elements, size_t /*count*/) {
          compute(rows, elements);
        });
  }

  /// With `mayJoin`, one call may take many tiles of a row, or `count` whole rows.
  void run(const Frame& frame, Range units, bool mayJoin, const auto& compute) const {
    if (readsInPlace_) return runInPlace(frame, units, compute, mayJoin);
    std::array<Row, kMaxOperands> filled;
    std::array<kernels::RowOperand, kMaxOperands> rows;
    for (size_t unit = units.begin; unit < units.end; ++unit) {
      const auto tile = tiling_.tile(unit);
      for (size_t index = 0; index < readers_.size(); ++index) {
        rows[index] = read(frame, index, tile, filled[index]);
      }
      const auto first = static_cast<size_t>(tiling_.offset(tile, strides_.back()));
      compute(rows.data(), Range{first, first + tile.size()}, 1);
    }
  }

  /// Room for one tile of any dtype.
  static std::byte* spareTile(const Frame& frame) { return frame.workspace; }

 private:
  struct Reader {
    Slot slot;
    DType dtype;
    DType readAs;
  };
  /// What an operand's buffer holds. A bias is the same in every tile, so it is filled once.
  struct Row {
    const std::byte* source = nullptr;
    size_t size = 0;
  };

  /// The common case of a matrix whose tiles are pieces of rows, none of which needs a buffer.
  void runInPlace(const Frame& frame, Range units, const auto& compute, bool mayJoin) const {
    struct Walk {
      const std::byte* start;
      size_t rowBytes;
      size_t columnBytes;
    };
    const size_t count = readers_.size();
    std::array<Walk, kMaxOperands> walks;  // NOLINT(*-member-init): written before read
    for (size_t index = 0; index < count; ++index) {
      const size_t size = sizeOf(readers_[index].dtype);
      walks[index] = {frame.at(readers_[index].slot), strides_[index][0] * size,
                      strides_[index][1] * size};
    }
    const size_t width = tiling_.shape().back();
    const size_t tileSize = tiling_.largestTile();
    std::array<kernels::RowOperand, kMaxOperands> rows;
    const size_t across = divideUp(width, tileSize);
    for (size_t unit = units.begin; unit < units.end;) {
      const size_t row = unit / across;
      const size_t tile = unit % across;
      const size_t tiles = mayJoin ? std::min(across - tile, units.end - unit) : 1;
      const size_t rowCount = mayJoin && tiles == across ? (units.end - unit) / across : 1;
      const Range columns = Range{tile, tile + tiles}.scaled(tileSize, width);
      for (size_t index = 0; index < count; ++index) {
        const auto [start, rowBytes, columnBytes] = walks[index];
        rows[index] = {start + row * rowBytes + columns.begin * columnBytes, columnBytes == 0,
                       rowBytes};
      }
      compute(rows.data(), Range{row * width + columns.begin, row * width + columns.end}, rowCount);
      unit += tiles * rowCount;
    }
  }

  static kernels::Tiling arrange(std::span<const Operand> operands, Shape shape,
                                 std::vector<Strides>& strides);
  kernels::RowOperand read(const Frame& frame, size_t index, const kernels::Tiling::Tile& tile,
                           Row& filled) const;

  std::vector<Reader> readers_;
  /// Of each operand, then of the output.
  std::vector<Strides> strides_;
  kernels::Tiling tiling_;
  size_t bufferBytes_;
  bool mayRepeat_;
  bool readsInPlace_;
};

}  // namespace lanewise::ops
