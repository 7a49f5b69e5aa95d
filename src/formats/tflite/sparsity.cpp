#include "formats/tflite/sparsity.h"

namespace lanewise::tflite {
namespace {

void require(bool holds) {
  if (!holds) fail(ErrorCode::InvalidModel, "its sparse layout does not fit its shape");
}

std::vector<int64_t> readList(schema::IndexList type, const void* list) {
  require(list != nullptr);
  switch (type) {
    case schema::IndexList::Int32List:
      return toIntegers(static_cast<const schema::Int32List*>(list)->values());
    case schema::IndexList::Uint16List:
      return toIntegers(static_cast<const schema::Uint16List*>(list)->values());
    case schema::IndexList::Uint8List:
      return toIntegers(static_cast<const schema::Uint8List*>(list)->values());
    default: return {};
  }
}

/// The coordinates that one level chooses from.
struct Extent {
  size_t length;
  size_t stride;
};

/// For the tensor's axes, in blocks, and then for the axes within a block.
PerAxis<Extent> extentsOf(const schema::Sparsity& sparsity, const Axes& order, const Shape& shape) {
  PerAxis<Extent> extents;
  const Strides strides = contiguousStrides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    extents.push_back({shape[axis], static_cast<size_t>(strides[axis])});
  }
  const Axes blocked = resolveAxes(toIntegers(sparsity.block_map()), shape.size());
  require(order.size() == shape.size() + blocked.size());
  const Axes levelOf = inverted(order);
  for (const size_t axis : blocked) {
    const size_t block =
        checkedDimension(sparsity.levels()->Get(levelOf[extents.size()])->dense_size());
    require(block > 0 && shape[axis] % block == 0);
    extents.push_back({block, extents[axis].stride});
    extents[axis] = {shape[axis] / block, extents[axis].stride * block};
  }
  return extents;
}

std::vector<size_t> descend(const std::vector<size_t>& parents, const schema::SparseLevel& level,
                            Extent extent) {
  std::vector<size_t> children;
  if (!level.is_compressed()) {
    LoadBudget::spend(uint64_t{sizeof(int64_t)} * parents.size() * extent.length);
    for (const size_t parent : parents) {
      for (size_t at = 0; at < extent.length; ++at) children.push_back(parent + at * extent.stride);
    }
    return children;
  }
  const auto segments = readList(level.segments_type(), level.segments());
  const auto indices = readList(level.indices_type(), level.indices());
  require(segments.size() > parents.size());
  for (size_t parent = 0; parent < parents.size(); ++parent) {
    const int64_t count = segments[parent + 1] - segments[parent];
    require(count >= 0 && std::cmp_less_equal(count, extent.length));
    for (int64_t at = segments[parent]; at < segments[parent + 1]; ++at) {
      const int64_t index = indices[checkedIndex(at, indices.size(), "sparse entry")];
      children.push_back(parents[parent] +
                         checkedIndex(index, extent.length, "sparse index") * extent.stride);
    }
  }
  return children;
}

}  // namespace

std::vector<size_t> placesOfStored(const schema::Sparsity& sparsity, const Shape& shape) {
  if (elementCount(shape) == 0) return {};
  const size_t depth = countOf(sparsity.levels());
  const Axes order = resolveAxes(toIntegers(sparsity.traversal_order()), depth);
  require(order.size() == depth);
  const PerAxis<Extent> extents = extentsOf(sparsity, order, shape);
  std::vector<size_t> places{0};
  for (size_t level = 0; level < depth; ++level) {
    places = descend(places, *sparsity.levels()->Get(level), extents[order[level]]);
  }
  return places;
}

}  // namespace lanewise::tflite
