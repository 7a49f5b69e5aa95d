#include "base/size.h"

#include "base/error.h"

namespace lanewise {

void failSize(uint64_t size) {
  fail(ErrorCode::LimitExceeded, "a size of ", size, " is past the limit of ", kMaxSize,
       " bytes or elements");
}

}  // namespace lanewise
