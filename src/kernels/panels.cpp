#include "kernels/panels.h"

#include "kernels/copy.h"

namespace lanewise::kernels {

void packPanels(const Panels& layout, MatrixView matrix, float* packed, Range panels) {
  const auto bytes = [](size_t floats) { return static_cast<ptrdiff_t>(floats * sizeof(float)); };
  for (size_t panel = panels.begin; panel < panels.end; ++panel) {
    const Range columns = layout.columnsOf({panel, panel + 1});
    const size_t width = roundUp(columns.size(), Panels::kLanes);
    float* target = packed + columns.begin * layout.depth;
    if (width != columns.size()) std::fill_n(target, width * layout.depth, 0.0F);
    copyGrid(reinterpret_cast<const std::byte*>(matrix.data + columns.begin * matrix.columnStride),
             {bytes(matrix.rowStride), bytes(matrix.columnStride)},
             reinterpret_cast<std::byte*>(target), {bytes(width), bytes(1)}, layout.depth,
             columns.size(), sizeof(float));
  }
}

}  // namespace lanewise::kernels
