#include "base/buffer.h"

#include <cstdint>

#include "base/error.h"
#include "base/load_budget.h"
#include "base/size.h"

namespace lanewise {
namespace {

/// A load waits for a recent store whose address agrees in its low twelve bits. Large buffers all
/// start on a page, so that in a pass from one to another each load comes before that store.
size_t alignmentFor(size_t size) {
  constexpr size_t kPage = 4096;
  return size >= 32 * kPage ? kPage : Buffer::kAlignment;
}

}  // namespace

// Aligning by hand is several times faster than aligned_alloc, which small eager calls feel.
Buffer::Buffer(size_t size) : size_(checkedSize(size)) {
  LoadBudget::spend(size);
  block_.reset(std::malloc(size + alignmentFor(size) + kSlack));
  if (!block_) fail(ErrorCode::OutOfMemory, "out of memory: ", size, " more bytes were needed");
}

std::byte* Buffer::data() const {
  const size_t padding = -reinterpret_cast<uintptr_t>(block_.get()) & (alignmentFor(size_) - 1);
  return static_cast<std::byte*>(block_.get()) + padding;
}

}  // namespace lanewise
