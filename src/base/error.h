#pragma once

#include <cstdint>
#include <exception>
#include <string>

#include "base/text.h"

namespace lanewise {

enum class ErrorCode : uint8_t {
  InvalidArgument,
  InvalidInput,
  InvalidModel,
  ShapeMismatch,
  TypeMismatch,
  OutOfRange,
  Unsupported,
  LimitExceeded,
  OutOfMemory,
  Internal,
};

/// The stable string that users see as `LanewiseError.code`.
std::string_view nameOf(ErrorCode code);

/// The core's only exception.
class Error : public std::exception {
 public:
  Error(ErrorCode code, std::string message) : code_(code), message_(std::move(message)) {}

  ErrorCode code() const { return code_; }
  const char* what() const noexcept override { return message_.c_str(); }
  /// The whole text: names in a model may hold NULs.
  const std::string& message() const { return message_; }

 private:
  ErrorCode code_;
  std::string message_;
};

[[noreturn]] void failWith(ErrorCode code, std::initializer_list<Piece> message);

template <class... Pieces>
[[noreturn]] void fail(ErrorCode code, const Pieces&... message) {
  failWith(code, {message...});
}

/// Runs `action`, and starts the message of any error from it with `where()`.
decltype(auto) withContext(const auto& where, const auto& action) {
  try {
    return action();
  } catch (const Error& error) {
    fail(error.code(), where(), ": ", error.message());
  }
}

}  // namespace lanewise
