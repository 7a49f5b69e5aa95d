#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace lanewise {

/// Uninitialised bytes that start on a cache line.
class Buffer {
 public:
  static constexpr size_t kAlignment = 64;
  /// Readable bytes past the end. Kernels load whole vectors at ragged edges and drop the excess.
  static constexpr size_t kSlack = 64;

  Buffer() = default;
  explicit Buffer(size_t size);

  std::byte* data() const;
  size_t size() const { return size_; }

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  std::unique_ptr<void, Free> block_;
  size_t size_ = 0;
};

}  // namespace lanewise
