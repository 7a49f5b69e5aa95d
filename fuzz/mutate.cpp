// Mutations that keep a file's framing whole. Most of libFuzzer's own would break a length or an
// offset, and get no further than the parser.

// protozero would assert what a field number must be, and text is often tried as a message.
#define protozero_assert(condition) void()

#include <cstring>
#include <limits>
#include <protozero/pbf_reader.hpp>
#include <random>

#include "formats/onnx/message.h"
#include "harness.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t maxSize);

namespace lanewise::fuzz {
namespace {

using onnx::Wire;

// NOLINTNEXTLINE(bugprone-*): libFuzzer gives a seed with every call
std::minstd_rand engine;

size_t below(size_t count) { return engine() % count; }

/// Mostly a small number, and otherwise one near a power of two, of either sign.
int64_t tellingInteger() {
  if (below(4) > 0) return static_cast<int64_t>(below(below(2) == 0 ? 8 : 30)) - 3;
  constexpr std::array kPowers{7, 8, 10, 15, 16, 20, 24, 29, 30, 31, 32, 33, 62, 63};
  const uint64_t near = (uint64_t{1} << kPowers[below(kPowers.size())]) + below(3) - 1;
  return static_cast<int64_t>(below(4) == 0 ? -near : near);
}

float tellingFloat() {
  using Limits = std::numeric_limits<float>;
  constexpr std::array kSpecial{Limits::quiet_NaN(), Limits::infinity(),   -Limits::infinity(),
                                Limits::max(),       Limits::denorm_min(), 0.5F};
  return below(2) == 0 ? kSpecial[below(kSpecial.size())] : static_cast<float>(tellingInteger());
}

/// Takes `bytes` as an array of the value's type.
void overwriteElement(std::string& bytes, auto value) {
  if (bytes.size() < sizeof value) return;
  std::memcpy(&bytes[below(bytes.size() / sizeof value) * sizeof value], &value, sizeof value);
}

void mutateBlindly(std::string& bytes) {
  const size_t size = bytes.size();
  bytes.resize(size + 16);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
}

std::string varint(uint64_t value) {
  std::string bytes;
  protozero::write_varint(std::back_inserter(bytes), value);
  return bytes;
}

struct Field {
  uint64_t key;
  std::string payload;

  Wire wire() const { return static_cast<Wire>(key & 7U); }
};

/// Empty unless the bytes look like a protobuf message. The importer's reader would do, but then
/// the mutator's calls would count towards its coverage.
std::vector<Field> fieldsOf(const std::string& bytes) try {
  std::vector<Field> fields;
  for (protozero::pbf_reader message(bytes); message.next();) {
    const auto wire = static_cast<Wire>(message.wire_type());
    const auto bytesOf = [](auto bits) {
      return std::string(reinterpret_cast<char*>(&bits), sizeof bits);
    };
    fields.emplace_back(onnx::key(message.tag(), wire),
                        wire == Wire::Varint    ? varint(message.get_uint64())
                        : wire == Wire::Fixed32 ? bytesOf(message.get_fixed32())
                        : wire == Wire::Fixed64 ? bytesOf(message.get_fixed64())
                                                : message.get_string());
  }
  const auto isNumbered = [](const Field& field) { return field.key >= 8; };
  return std::ranges::all_of(fields, isNumbered) ? fields : std::vector<Field>();
} catch (const protozero::exception&) {
  return {};
}

std::string serialized(const std::vector<Field>& fields) {
  std::string bytes;
  for (const Field& field : fields) {
    bytes += varint(field.key);
    if (field.wire() == Wire::Bytes) bytes += varint(field.payload.size());
    bytes += field.payload;
  }
  return bytes;
}

void mutateValue(Field& field) {
  std::string& bytes = field.payload;
  if (field.wire() == Wire::Varint) {
    bytes = varint(tellingInteger());
    return;
  }
  switch (field.wire() == Wire::Bytes ? below(6) : 0) {
    case 0: return overwriteElement(bytes, tellingFloat());
    case 1: return overwriteElement(bytes, static_cast<int32_t>(tellingInteger()));
    case 2: return overwriteElement(bytes, tellingInteger());
    // In a packed list, this adds an entry or replaces one.
    case 3:
    case 4: bytes.replace(below(bytes.size() + 1), below(2), varint(tellingInteger())); return;
    default: return mutateBlindly(bytes);
  }
}

/// Large fields are likelier, because they hold more to change.
size_t pickField(const std::vector<Field>& fields) {
  std::vector<double> weights;
  for (const Field& field : fields) weights.push_back(std::sqrt(field.payload.size() + 1));
  return std::discrete_distribution<size_t>(weights.begin(), weights.end())(engine);
}

/// `donor` is a message of the same type, so its fields make sense here.
std::string mutatedMessage(std::vector<Field> fields, std::vector<Field> donor) {
  const auto field = fields.begin() + pickField(fields);
  std::ranges::shuffle(donor, engine);
  const auto twin = std::ranges::find(donor, field->key, &Field::key);
  const std::string borrowed = (twin == donor.end() ? *field : *twin).payload;

  std::vector<Field> inner;
  if (field->wire() == Wire::Bytes && below(8) > 0) inner = fieldsOf(field->payload);
  if (!inner.empty()) {
    field->payload = mutatedMessage(std::move(inner), fieldsOf(borrowed));
    return serialized(fields);
  }
  switch (below(8)) {
    case 0: fields.erase(field); break;
    case 1: fields.insert(field, donor.empty() ? Field(*field) : donor[0]); break;
    case 2:
    case 3: field->payload = borrowed; break;
    default: mutateValue(*field);
  }
  return serialized(fields);
}

/// A small word is a dimension, an index or an option more often than an offset.
void mutateFlatbuffer(std::string& bytes) {
  if (below(8) == 0) return overwriteElement(bytes, tellingFloat());
  // In a table of a table's fields, this leaves one out.
  if (below(8) == 0) return overwriteElement(bytes, uint16_t{0});
  for (int tries = 0; tries < 8; ++tries) {
    char* place = &bytes[below(bytes.size() / sizeof(int32_t)) * sizeof(int32_t)];
    int32_t word = 0;
    std::memcpy(&word, place, sizeof word);
    if (word < -4 || word > (below(4) == 0 ? 256 : 11)) continue;
    word = static_cast<int32_t>(below(4) == 0 ? below(210) : tellingInteger());
    std::memcpy(place, &word, sizeof word);
    return;
  }
}

size_t mutate(Bytes file, Bytes donor, std::span<uint8_t> result, unsigned seed) {
  engine.seed(seed);
  std::string bytes(file.begin(), file.end());
  if (below(8) == 0) {
    mutateBlindly(bytes);
  } else if (formatOf(file) == Format::Tflite) {
    mutateFlatbuffer(bytes);
  } else if (auto fields = fieldsOf(bytes); !fields.empty()) {
    bytes = mutatedMessage(std::move(fields), fieldsOf({donor.begin(), donor.end()}));
  }
  return bytes.copy(reinterpret_cast<char*>(result.data()), result.size());
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize,
                                          unsigned seed) {
  return mutate({data, size}, {data, size}, {data, maxSize}, seed);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* other,
                                            size_t otherSize, uint8_t* result, size_t maxSize,
                                            unsigned seed) {
  return mutate({data, size}, {other, otherSize}, {result, maxSize}, seed);
}

}  // namespace lanewise::fuzz
