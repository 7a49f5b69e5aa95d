#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "base/size.h"
#include "tensor/tensor.h"

namespace lanewise {

/// A model's file. It stays outside the wasm heap, which never shrinks, and importers copy in only
/// what they need, each weight straight into its tensor.
struct ByteSource {
  size_t size = 0;
  /// The range is within `size`.
  std::function<void(size_t offset, std::span<std::byte> target)> read;
  /// Another file that the model names for its weights. Nothing if the host does not have it.
  std::function<std::optional<ByteSource>(const std::string& location)> openBeside;
};

/// How many bytes of a file such a tensor takes. Types narrower than a byte are packed.
size_t storedBytes(DType dtype, const Shape& shape);

/// The tensor that `bytes` of the file hold, in little-endian order.
Tensor readTensor(const ByteSource& source, Range bytes, DType dtype, const Shape& shape);

/// Zeros, but for each element of `stored` at its flat index in `places`.
Tensor densify(const Tensor& stored, std::span<const size_t> places, const Shape& shape);

/// For an index that a file gives into a list of its own.
size_t checkedIndex(int64_t index, size_t count, std::string_view what);

[[noreturn]] void failCutShort();

}  // namespace lanewise
