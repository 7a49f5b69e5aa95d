#include "kernels/pad.h"

#include <optional>
#include <utility>

#include "kernels/copy.h"
#include "kernels/mirror.h"

namespace lanewise::kernels {
namespace {

/// The byte offset in the input of an output index, or nothing where the fill value goes.
std::optional<size_t> sourceOf(const PadAxis& axis, PadMode mode, size_t outputIndex) {
  const int64_t length = axis.kept.size();
  int64_t index = int64_t{outputIndex} - axis.before;
  if (index < 0 || index >= length) {
    switch (mode) {
      case PadMode::Constant: return std::nullopt;
      case PadMode::Edge: index = std::clamp<int64_t>(index, 0, length - 1); break;
      case PadMode::Wrap: index = wrappedIndex(index, length); break;
      case PadMode::Reflect:
      case PadMode::Symmetric: index = mirroredIndex(index, length, mode == PadMode::Symmetric);
    }
  }
  return (axis.kept.begin + static_cast<size_t>(index)) * axis.stride;
}

/// The offset of the input run behind a unit, or nothing if the whole run is fill.
std::optional<size_t> sourceOfRun(const Padding& padding, size_t unit) {
  size_t offset = 0;
  for (size_t index = padding.axes.size() - 1; index-- > 0;) {
    const PadAxis& axis = padding.axes[index];
    const auto along = sourceOf(axis, padding.mode, unit % axis.outputLength);
    if (!along) return std::nullopt;
    offset += *along;
    unit /= axis.outputLength;
  }
  return offset;
}

/// How many runs from `unit` on come from consecutive input runs, or are all fill.
size_t likeRuns(const Padding& padding, size_t unit) {
  if (padding.axes.size() < 2) return 1;
  const PadAxis& axis = padding.axes[padding.axes.size() - 2];
  const size_t index = unit % axis.outputLength;
  const size_t end = axis.before + axis.kept.size();
  return index >= axis.before && index < end ? end - index : 1;
}

}  // namespace

void pad(const Padding& padding, const std::byte* input, const std::byte* fill, std::byte* output,
         Range units) {
  const PadAxis& last = padding.axes.back();
  const size_t itemSize = last.stride;
  const size_t runBytes = last.outputLength * itemSize;
  const size_t sourceStep = padding.axes.size() < 2 ? 0 : (&last - 1)->stride;

  for (size_t unit = units.begin; unit < units.end;) {
    const size_t runs = std::min(likeRuns(padding, unit), units.end - unit);
    const auto source = sourceOfRun(padding, unit);
    const auto fillItems = [&](Range items) {
      copyGrid(fill, {0, 0}, output + unit * runBytes + items.begin * itemSize,
               {static_cast<ptrdiff_t>(runBytes), static_cast<ptrdiff_t>(padding.elementSize)},
               runs, items.size() * itemSize / padding.elementSize, padding.elementSize);
    };
    const auto copyFromInput = [&](size_t offset, Range items) {
      copyItems(input + offset, static_cast<ptrdiff_t>(sourceStep),
                output + unit * runBytes + items.begin * itemSize, static_cast<ptrdiff_t>(runBytes),
                runs, items.size() * itemSize);
    };

    if (source) {
      const Range middle{last.before, last.before + last.kept.size()};
      copyFromInput(*source + last.kept.begin * itemSize, middle);
      for (const Range border : {Range{0, middle.begin}, Range{middle.end, last.outputLength}}) {
        if (padding.mode == PadMode::Constant) {
          fillItems(border);
          continue;
        }
        for (size_t item = border.begin; item < border.end; ++item) {
          copyFromInput(*source + sourceOf(last, padding.mode, item).value_or(0), {item, item + 1});
        }
      }
    } else {
      fillItems({0, last.outputLength});
    }
    unit += runs;
  }
}

}  // namespace lanewise::kernels
