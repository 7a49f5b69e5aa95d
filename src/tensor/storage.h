#pragma once

#include <cstddef>
#include <memory>

#include "base/buffer.h"
#include "tensor/dtype.h"

namespace lanewise {

/// A tensor's elements. It is written once, by whoever made it, and then only shared.
class Storage {
 public:
  /// The elements start uninitialised.
  static std::shared_ptr<Storage> allocate(DType dtype, size_t count);

  explicit Storage(size_t bytes) : elements_(bytes) {}

  std::byte* data() const { return elements_.data(); }

  /// Copies the text that the string handles point at into this storage, and points them there.
  /// Whoever writes handles calls this while their text is still alive.
  void adoptStrings();

 private:
  Buffer elements_;
  Buffer text_;
};

}  // namespace lanewise
