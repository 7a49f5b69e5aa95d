#include "tensor/storage.h"

#include <span>

#include "base/size.h"

namespace lanewise {

std::shared_ptr<Storage> Storage::allocate(DType dtype, size_t count) {
  return std::make_shared<Storage>(checkedMultiply(count, sizeOf(dtype)));
}

void Storage::adoptStrings() {
  const std::span handles(reinterpret_cast<StringHandle*>(data()),
                          elements_.size() / sizeof(StringHandle));
  size_t bytes = 0;
  for (const StringHandle& handle : handles) bytes = checkedAdd(bytes, handle.size);

  Buffer text(bytes);
  auto* next = reinterpret_cast<char*>(text.data());
  for (StringHandle& handle : handles) {
    handle.view().copy(next, handle.size);
    handle.data = next;
    next += handle.size;
  }
  text_ = std::move(text);
}

}  // namespace lanewise
