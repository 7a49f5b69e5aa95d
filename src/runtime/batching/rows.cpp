#include "runtime/batching/rows.h"

namespace lanewise::batching {
namespace {

/// Strings compare by their handles, so equal ones may count as different.
bool agree(const Fact& fact, size_t inMany, size_t inOne, size_t count) {
  const size_t size = sizeOf(fact.one.dtype);
  return std::ranges::equal(std::span(fact.many.data + inMany * size, count * size),
                            std::span(fact.one.data + inOne * size, count * size));
}

}  // namespace

std::optional<RowLayout> stackedLayout(const Fact& fact, size_t count) {
  Dims dims = fact.one.dims;
  Dim* differing = std::ranges::mismatch(dims, fact.many.dims).in1;
  if (differing == dims.end()) return std::nullopt;
  const RowLayout layout{static_cast<size_t>(differing - dims.begin()), toSize(*differing)};
  *differing = *differing * count;
  return dims == fact.many.dims ? std::optional(layout) : std::nullopt;
}

size_t turnSize(const Fact& fact, RowLayout layout) {
  return layout.run * splitAt(fact.one.shape(), layout.axis).inner;
}

void compareData(Fact& fact, size_t count) {
  fact.isSame = fact.one.dims == fact.many.dims && agree(fact, 0, 0, fact.one.size());
  const auto layout = stackedLayout(fact, count);
  if (!layout) return;
  bool repeats = true;
  const size_t size = turnSize(fact, *layout);
  forEachTurn(fact, *layout, count, [&](size_t inMany, size_t inOne, size_t /*row*/) {
    repeats &= agree(fact, inMany, inOne, size);
  });
  if (repeats) fact.rows = layout;
}

}  // namespace lanewise::batching
