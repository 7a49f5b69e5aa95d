#include "formats/onnx/tensor_proto.h"

#include <array>
#include <charconv>
#include <optional>

#include "base/error.h"
#include "kernels/convert.h"
#include "tensor/narrow.h"

namespace lanewise::onnx {
namespace {

using enum Wire;

struct ExternalData {
  std::string location;
  uint64_t offset = 0;
  uint64_t length = 0;
};

uint64_t parseByteCount(const std::string& text) {
  uint64_t count = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, count);
  if (error != std::errc() || stop != end) {
    fail(ErrorCode::InvalidModel, "expected a count of bytes, got \"", text, "\"");
  }
  return count;
}

std::optional<ExternalData> parseExternalData(Message tensor) {
  const auto dataLocation = tensor.find(key(14, Varint));
  if (!dataLocation || dataLocation->integer() != 1) return std::nullopt;
  ExternalData data;
  while (tensor.next()) {
    if (tensor.key() != key(13, Bytes)) continue;
    const auto text = [&](uint32_t number) {
      const auto field = tensor.message().find(key(number, Bytes));
      return field ? field->string() : "";
    };
    const std::string name = text(1);
    if (name == "location") data.location = text(2);
    if (name == "offset") data.offset = parseByteCount(text(2));
    if (name == "length") data.length = parseByteCount(text(2));
  }
  return data;
}

/// The elements come in one of the last five fields.
struct TensorFields {
  std::string name;
  std::vector<int64_t> dims;
  int64_t dataType = 0;
  std::optional<ExternalData> external;
  std::optional<Range> raw;
  std::string floatBytes;
  std::vector<int64_t> integers;
  std::vector<std::string> strings;
};

TensorFields parseFields(Message message) {
  TensorFields fields{.external = parseExternalData(message)};
  while (message.next()) {
    switch (message.key()) {
      case key(1, Varint):
      case key(1, Bytes): message.appendIntegers(fields.dims); break;
      case key(2, Varint): fields.dataType = message.integer(); break;
      case key(4, Fixed32):
      case key(4, Bytes):
      case key(10, Fixed64):
      case key(10, Bytes): message.appendFixed(fields.floatBytes); break;
      case key(5, Varint):
      case key(5, Bytes):
      case key(7, Varint):
      case key(7, Bytes):
      case key(11, Varint):
      case key(11, Bytes): message.appendIntegers(fields.integers); break;
      case key(6, Bytes): fields.strings.push_back(message.string()); break;
      case key(8, Bytes): fields.name = message.string(); break;
      case key(9, Bytes): fields.raw = message.payload(); break;
      default: break;
    }
  }
  return fields;
}

void requireCount(size_t count, DType dtype, const Shape& shape) {
  if (count != elementCount(shape)) {
    fail(ErrorCode::InvalidModel, count, " values do not fit ", dtype, " ", shape);
  }
}

Shape toShape(const std::vector<int64_t>& dims) {
  Shape shape;
  for (const int64_t dim : dims) shape.push_back(checkedDimension(dim));
  return shape;
}

Tensor readExternal(const ExternalData& data, const ByteSource& model, DType dtype,
                    const Shape& shape) {
  const ByteSource file = model.openBeside(data.location).value();
  // A length of zero is how some writers leave it out.
  const uint64_t length = data.length > 0 ? data.length : storedBytes(dtype, shape);
  if (data.offset > file.size || length > file.size - data.offset) {
    fail(ErrorCode::InvalidModel, "its ", length, " bytes at offset ", data.offset,
         " lie past the end of \"", data.location, "\", which has ", file.size);
  }
  const auto begin = static_cast<size_t>(data.offset);
  return readTensor(file, {begin, begin + static_cast<size_t>(length)}, dtype, shape);
}

/// Each integer is one byte of the packed elements.
Tensor unpackListed(const std::vector<int64_t>& integers, DType dtype, const Shape& shape) {
  if (integers.size() != storedBytes(dtype, shape)) {
    fail(ErrorCode::InvalidModel, integers.size(), " bytes do not fit ", dtype, " ", shape);
  }
  Tensor tensor(dtype, shape);
  std::byte* elements = tensor.bytes().data();
  kernels::convert(DType::Int64, integers.data(), DType::Uint8, elements, integers.size());
  unpack(dtype, elements, elements, tensor.size());
  return tensor;
}

Tensor toTensor(const TensorFields& fields, const ByteSource& source) {
  const DType dtype = toDType(fields.dataType);
  const Shape shape = toShape(fields.dims);
  if (fields.external) return readExternal(*fields.external, source, dtype, shape);
  if (dtype == DType::String) return stringTensor(shape, fields.strings);
  if (fields.raw) return readTensor(source, *fields.raw, dtype, shape);

  if (isNarrow(dtype)) return unpackListed(fields.integers, dtype, shape);

  // The 16-bit floats are listed as integers that hold their bits.
  const DType listed = isFloat(dtype) && sizeOf(dtype) == 2 ? DType::Uint16 : dtype;
  if (kindOf(listed) >= DTypeKind::Float) {
    requireCount(fields.floatBytes.size() / sizeOf(dtype), dtype, shape);
    return Tensor::copyOf(dtype, shape, fields.floatBytes.data());
  }
  requireCount(fields.integers.size(), dtype, shape);
  Tensor tensor(dtype, shape);
  kernels::convert(DType::Int64, fields.integers.data(), listed, tensor.bytes().data(),
                   tensor.size());
  return tensor;
}

decltype(auto) atTensor(const std::string& name, const auto& action) {
  return withContext([&] { return join({"tensor \"", name, "\""}); }, action);
}

NamedTensor parseDense(const Message& message) {
  const TensorFields fields = parseFields(message);
  return {fields.name, atTensor(fields.name, [&] { return toTensor(fields, message.source()); })};
}

/// Each of `count` values has one flat index, or one for each axis.
std::vector<size_t> placesOf(size_t count, const Tensor& indices, const Shape& shape) {
  const Shape bounds = indices.shape().size() == 2 ? shape : Shape{elementCount(shape)};
  if (indices.dtype() != DType::Int64 || indices.size() != checkedMultiply(count, bounds.size())) {
    fail(ErrorCode::InvalidModel, "indices of ", indices.dtype(), " ", indices.shape(),
         " do not place ", count, " values in ", shape);
  }
  std::vector<size_t> places(count);
  const int64_t* index = indices.elements<int64_t>().data();
  for (size_t& place : places) {
    for (const size_t bound : bounds)
      place = place * bound + checkedIndex(*index++, bound, "sparse index");
  }
  return places;
}

/// The values and the indices of a sparse tensor.
std::array<Message, 2> sparseParts(const Message& message) {
  const auto values = message.find(key(1, Bytes));
  const auto indices = message.find(key(2, Bytes));
  if (!values || !indices) fail(ErrorCode::InvalidModel, "a sparse tensor lacks values or indices");
  return {values->message(), indices->message()};
}

NamedTensor parseSparse(Message message) {
  const auto [valuesPart, indicesPart] = sparseParts(message);
  const auto [name, values] = parseDense(valuesPart);
  std::vector<int64_t> dims;
  while (message.next()) {
    if (message.key() == key(3, Varint) || message.key() == key(3, Bytes))
      message.appendIntegers(dims);
  }
  return {name, atTensor(name, [&] {
            const Shape shape = toShape(dims);
            return densify(values, placesOf(values.size(), parseDense(indicesPart).tensor, shape),
                           shape);
          })};
}

}  // namespace

DType toDType(int64_t code) {
  using enum DType;
  constexpr std::array kByCode{
      Float32,    Uint8,      Int8,         Uint16,         Int16,      Int32,          Int64,
      String,     Bool,       Float16,      Float64,        Uint32,     Uint64,         Complex64,
      Complex128, BFloat16,   Float8E4M3Fn, Float8E4M3Fnuz, Float8E5M2, Float8E5M2Fnuz, Uint4,
      Int4,       Float4E2M1, Float8E8M0,   Uint2,          Int2};
  if (code < 1) fail(ErrorCode::InvalidModel, "element type ", code, " does not exist");
  if (std::cmp_greater(code, kByCode.size())) {
    fail(ErrorCode::Unsupported, "element type ", code, " is not supported");
  }
  return kByCode[static_cast<size_t>(code) - 1];
}

NamedTensor parseTensor(const TensorMessage& tensor) {
  return tensor.isSparse ? parseSparse(tensor.message) : parseDense(tensor.message);
}

void listExternalFiles(const TensorMessage& tensor, std::set<std::string>& locations) {
  if (tensor.isSparse) {
    for (const Message& part : sparseParts(tensor.message)) listExternalFiles({part}, locations);
  } else if (const auto data = parseExternalData(tensor.message)) {
    locations.insert(data->location);
  }
}

Tensor stringTensor(const Shape& shape, std::span<const std::string> strings) {
  requireCount(strings.size(), DType::String, shape);
  std::vector<StringHandle> handles;
  for (const std::string& text : strings) handles.push_back({text.data(), text.size()});
  return Tensor::copyOf(DType::String, shape, handles.data());
}

}  // namespace lanewise::onnx
