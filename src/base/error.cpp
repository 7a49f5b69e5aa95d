#include "base/error.h"

#include <utility>

namespace lanewise {

std::string_view nameOf(ErrorCode code) {
  switch (code) {
    case ErrorCode::InvalidArgument: return "INVALID_ARGUMENT";
    case ErrorCode::InvalidInput: return "INVALID_INPUT";
    case ErrorCode::InvalidModel: return "INVALID_MODEL";
    case ErrorCode::ShapeMismatch: return "SHAPE_MISMATCH";
    case ErrorCode::TypeMismatch: return "TYPE_MISMATCH";
    case ErrorCode::OutOfRange: return "OUT_OF_RANGE";
    case ErrorCode::Unsupported: return "UNSUPPORTED";
    case ErrorCode::LimitExceeded: return "LIMIT_EXCEEDED";
    case ErrorCode::OutOfMemory: return "OUT_OF_MEMORY";
    case ErrorCode::Internal: return "INTERNAL";
  }
  std::unreachable();
}

void failWith(ErrorCode code, std::initializer_list<Piece> message) {
  throw Error(code, join(message));
}

}  // namespace lanewise
