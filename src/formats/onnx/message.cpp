#include "formats/onnx/message.h"

#include <protozero/varint.hpp>

namespace lanewise::onnx {
namespace {

/// Takes one varint off the front of `bytes`.
uint64_t takeVarint(std::string_view& bytes) {
  const char* next = bytes.data();
  const char* end = next + bytes.size();
  try {
    const uint64_t value = protozero::decode_varint(&next, end);
    bytes = {next, end};
    return value;
  } catch (const protozero::exception&) {
    failCutShort();
  }
}

}  // namespace

std::string_view FileReader::view(Range bytes) {
  constexpr size_t kWindowBytes = 16 * 1024;
  if (bytes.begin < windowStart_ || bytes.end > windowStart_ + window_.size()) {
    windowStart_ = bytes.begin;
    window_.resize(std::min(std::max(bytes.size(), kWindowBytes), source.size - bytes.begin));
    source.read(windowStart_, std::as_writable_bytes(std::span(window_)));
  }
  return std::string_view(window_).substr(bytes.begin - windowStart_, bytes.size());
}

uint64_t Message::readVarint() {
  const size_t size = std::min<size_t>(rest_.size(), protozero::max_varint_length);
  std::string_view bytes = file_->view({rest_.begin, rest_.begin + size});
  const uint64_t value = takeVarint(bytes);
  rest_.begin += size - bytes.size();
  return value;
}

bool Message::next() {
  if (rest_.size() == 0) return false;
  key_ = readVarint();
  uint64_t size = 0;
  switch (static_cast<Wire>(key_ & 7U)) {
    case Wire::Varint: varint_ = readVarint(); break;
    case Wire::Fixed32: size = 4; break;
    case Wire::Fixed64: size = 8; break;
    case Wire::Bytes: size = readVarint(); break;
    default: failCutShort();
  }
  if (size > rest_.size()) failCutShort();
  payload_ = {rest_.begin, rest_.begin + static_cast<size_t>(size)};
  rest_.begin = payload_.end;
  return true;
}

std::optional<Message> Message::find(uint64_t wanted) const {
  std::optional<Message> found;
  for (Message field = *this; field.next();) {
    if (field.key() == wanted) found = field;
  }
  return found;
}

void Message::appendIntegers(std::vector<int64_t>& list) const {
  if (static_cast<Wire>(key_ & 7U) == Wire::Varint) return list.push_back(integer());
  for (std::string_view bytes = file_->view(payload_); !bytes.empty();) {
    list.push_back(static_cast<int64_t>(takeVarint(bytes)));
  }
}

}  // namespace lanewise::onnx
