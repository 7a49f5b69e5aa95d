#include "base/per_axis.h"

#include "base/error.h"

namespace lanewise {

void failRank(size_t rank) {
  fail(ErrorCode::LimitExceeded, "rank ", rank, " is past the limit of ", kMaxRank);
}

}  // namespace lanewise
