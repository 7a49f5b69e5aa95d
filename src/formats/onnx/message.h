#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/byte_source.h"

// Protobuf's wire format, read from outside the heap: a nested message or a weight is only a range
// of the file until someone looks inside.
namespace lanewise::onnx {

/// Fetches a file a window at a time, so that most small reads do not leave wasm.
class FileReader {
 public:
  explicit FileReader(const ByteSource& source) : source(source) {}

  /// Valid until the next call.
  std::string_view view(Range bytes);

  const ByteSource& source;

 private:
  std::string window_;
  size_t windowStart_ = 0;
};

enum class Wire : uint8_t { Varint = 0, Fixed64 = 1, Bytes = 2, Fixed32 = 5 };

/// Switching on the number and the wire type together skips a field of the wrong type.
constexpr uint64_t key(uint32_t fieldNumber, Wire wire) {
  return (uint64_t{fieldNumber} << 3U) | std::to_underlying(wire);
}

class Message {
 public:
  Message(FileReader& file, Range bytes) : file_(&file), rest_(bytes) {}

  /// Steps to the next field, if there is one.
  bool next();

  /// The last of the remaining fields that has this key, with the message stopped at it.
  std::optional<Message> find(uint64_t wanted) const;

  size_t bytesLeft() const { return rest_.size(); }
  uint64_t key() const { return key_; }
  const ByteSource& source() const { return file_->source; }

  // Of the current field.
  int64_t integer() const { return static_cast<int64_t>(varint_); }
  std::string string() const { return std::string(file_->view(payload_)); }
  Message message() const { return {*file_, payload_}; }
  Range payload() const { return payload_; }

  // These take a repeated field, packed or not.
  void appendIntegers(std::vector<int64_t>& list) const;
  void appendFixed(std::string& bytes) const { bytes += file_->view(payload_); }

 private:
  uint64_t readVarint();

  FileReader* file_;
  Range rest_;
  uint64_t key_ = 0;
  uint64_t varint_ = 0;
  Range payload_;
};

}  // namespace lanewise::onnx
