#include "formats/onnx/tensor_proto.h"

#include <array>
#include <optional>

#include "base/error.h"
#include "kernels/convert.h"

namespace lanewise::onnx {
namespace {

/// The elements come in one of the last four fields.
struct TensorFields {
  std::string name;
  std::vector<int64_t> dims;
  int64_t dataType = 0;
  bool isExternal = false;
  std::optional<Range> raw;
  std::string floatBytes;
  std::vector<int64_t> integers;
  std::vector<std::string> strings;
};

TensorFields parseFields(Message message) {
  using enum Wire;
  TensorFields fields;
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
      case key(14, Varint): fields.isExternal = message.integer() == 1; break;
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

Tensor toTensor(const TensorFields& fields, const ByteSource& source) {
  const DType dtype = toDType(fields.dataType);
  Shape shape;
  for (const int64_t dim : fields.dims) shape.push_back(checkedDimension(dim));
  if (fields.isExternal) {
    fail(ErrorCode::Unsupported, "external data is not supported; save the model as one file");
  }
  if (dtype == DType::String) return stringTensor(shape, fields.strings);
  if (fields.raw) return readTensor(source, *fields.raw, dtype, shape);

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

}  // namespace

DType toDType(int64_t code) {
  using enum DType;
  constexpr std::array kByCode{Float32, Uint8,     Int8,       Uint16,  Int16,   Int32,
                               Int64,   String,    Bool,       Float16, Float64, Uint32,
                               Uint64,  Complex64, Complex128, BFloat16};
  if (code < 1) fail(ErrorCode::InvalidModel, "element type ", code, " does not exist");
  if (std::cmp_greater(code, kByCode.size())) {
    fail(ErrorCode::Unsupported, "element type ", code,
         " is not supported: there are no 8-bit floats and no types narrower than a byte");
  }
  return kByCode[static_cast<size_t>(code) - 1];
}

NamedTensor parseTensor(Message message) {
  const TensorFields fields = parseFields(message);
  return {fields.name, withContext([&] { return join({"tensor \"", fields.name, "\""}); },
                                   [&] { return toTensor(fields, message.source()); })};
}

Tensor stringTensor(const Shape& shape, std::span<const std::string> strings) {
  requireCount(strings.size(), DType::String, shape);
  std::vector<StringHandle> handles;
  for (const std::string& text : strings) handles.push_back({text.data(), text.size()});
  return Tensor::copyOf(DType::String, shape, handles.data());
}

}  // namespace lanewise::onnx
