#include "kernels/split.h"

#include "kernels/copy.h"

namespace lanewise::kernels {
namespace {

/// Calls `copy(part, wholeOffset, partOffset, rows, runBytes)` for the runs in `units`.
///
/// Runs can be a few bytes, so each call covers many rows of one part. Taking the rows a cache's
/// worth at a time still reads the whole tensor from memory once.
void forEachRun(std::span<const size_t> offsets, Range units, const auto& copy) {
  constexpr size_t kBlockBytes = 16 * 1024;
  const size_t parts = offsets.size() - 1;
  const size_t rowBytes = offsets.back();
  const size_t blockRows = std::max(kBlockBytes / std::max(rowBytes, size_t{1}), size_t{1});
  for (size_t begin = units.begin; begin < units.end;) {
    const size_t end = begin + std::min(blockRows * parts, units.end - begin);
    for (size_t unit = begin; unit < std::min(begin + parts, end); ++unit) {
      const size_t row = unit / parts;
      const size_t part = unit % parts;
      const size_t runBytes = offsets[part + 1] - offsets[part];
      copy(part, row * rowBytes + offsets[part], row * runBytes, divideUp(end - unit, parts),
           runBytes);
    }
    begin = end;
  }
}

}  // namespace

void split(const std::byte* whole, std::span<std::byte* const> parts,
           std::span<const size_t> offsets, Range units) {
  forEachRun(offsets, units, [&](size_t part, size_t from, size_t to, size_t rows, size_t bytes) {
    copyItems(whole + from, static_cast<ptrdiff_t>(offsets.back()), parts[part] + to,
              static_cast<ptrdiff_t>(bytes), rows, bytes);
  });
}

void concat(std::span<std::byte* const> parts, std::byte* whole, std::span<const size_t> offsets,
            Range units) {
  forEachRun(offsets, units, [&](size_t part, size_t to, size_t from, size_t rows, size_t bytes) {
    copyItems(parts[part] + from, static_cast<ptrdiff_t>(bytes), whole + to,
              static_cast<ptrdiff_t>(offsets.back()), rows, bytes);
  });
}

}  // namespace lanewise::kernels
