#include "host.h"

#include <emscripten/heap.h>
#include <malloc.h>

#include <cerrno>
#include <cstring>

namespace lanewise::hostile {

Dots dots;
Heap heap;

namespace {

/// The last word of a block holds the size that was asked for.
size_t& sizeOfBlock(void* block) {
  return static_cast<size_t*>(block)[malloc_usable_size(block) / sizeof(size_t) - 1];
}

void* allocate(size_t alignment, size_t bytes) {
  const size_t request = heap.requests++;
  if (request >= heap.refuseFrom && request < heap.refuseTo) return nullptr;
  void* block = emscripten_builtin_memalign(alignment, bytes + 2 * sizeof(size_t));
  if (!block) return nullptr;
  heap.bytesInUse += sizeOfBlock(block) = bytes;
  return std::memset(block, heap.poison, bytes);
}

void release(void* block) {
  heap.bytesInUse -= sizeOfBlock(block);
  emscripten_builtin_free(std::memset(block, heap.poison, sizeOfBlock(block)));
}

}  // namespace

// These replace the C library's.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

void* malloc(size_t bytes) { return allocate(alignof(max_align_t), bytes); }

void* calloc(size_t count, size_t size) {
  void* block = allocate(alignof(max_align_t), count * size);
  return block ? std::memset(block, 0, count * size) : nullptr;
}

int posix_memalign(void** block, size_t alignment, size_t bytes) {
  *block = allocate(alignment, bytes);
  return *block ? 0 : ENOMEM;
}

void free(void* block) {
  if (block) release(block);
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace lanewise::hostile
