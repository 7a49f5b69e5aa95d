#include "base/buffer.h"

#include <cstdint>

#include "base/error.h"
#include "base/size.h"

namespace lanewise {

// Aligning by hand is several times faster than aligned_alloc, which small eager calls feel.
Buffer::Buffer(size_t size)
    : block_(std::malloc(checkedSize(size) + kAlignment + kSlack)), size_(size) {
  if (!block_) fail(ErrorCode::OutOfMemory, "out of memory: ", size, " more bytes were needed");
}

std::byte* Buffer::data() const {
  const size_t padding = -reinterpret_cast<uintptr_t>(block_.get()) % kAlignment;
  return static_cast<std::byte*>(block_.get()) + padding;
}

}  // namespace lanewise
