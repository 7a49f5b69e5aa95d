#include "formats/tflite/tensors.h"

#include "formats/tflite/sparsity.h"

namespace lanewise::tflite {
namespace {

constexpr int8_t kResource = 13;
constexpr int8_t kInt4 = 17;
constexpr int8_t kInt2 = 19;
constexpr int8_t kUint4 = 20;

/// The core gives each narrow element a byte, so the same bytes serve as the wide type.
Tensor readNarrow(const ByteSource& source, Range bytes, int8_t type, const Shape& shape) {
  using enum DType;
  const DType narrow = type == kInt2 ? Int2 : type == kInt4 ? Int4 : Uint4;
  return {type == kUint4 ? Uint8 : Int8, shape, nullptr,
          readTensor(source, bytes, narrow, shape).storage()};
}

/// The buffer holds the count, then the offset of each string and of the end, then the text.
Tensor readStrings(const ByteSource& source, Range bytes, const Shape& shape) {
  const Tensor stored = readTensor(source, bytes, DType::Uint8, {bytes.size()});
  const auto words = stored.elements<uint32_t>();
  const size_t count = elementCount(shape);
  if (count > 0 && (words.size() < count + 2 || words[0] != count)) failCutShort();
  const Tensor strings(DType::String, shape);
  for (size_t at = 0; at < count; ++at) {
    const Range text{words[at + 1], words[at + 2]};
    if (text.begin > text.end || text.end > bytes.size()) failCutShort();
    strings.elements<StringHandle>()[at] = {&stored.elements<char>()[text.begin], text.size()};
  }
  strings.storage()->adoptStrings();
  return strings;
}

}  // namespace

DType dtypeOf(const schema::Tensor& tensor) {
  using enum DType;
  switch (tensor.type()) {
    case 0: return Float32;
    case 1: return Float16;
    case 2: return Int32;
    case 3:
    case kUint4: return Uint8;
    case 4: return Int64;
    case 5: return String;
    case 6: return Bool;
    case 7: return Int16;
    case 8: return Complex64;
    case 9:
    case kInt4:
    case kInt2: return Int8;
    case 10: return Float64;
    case 11: return Complex128;
    case 12: return Uint64;
    case 15: return Uint32;
    case 16: return Uint16;
    case 18: return BFloat16;
    default:
      fail(ErrorCode::Unsupported, "tensor type ", tensor.type(),
           " is not supported here: it is a resource, a variant or an 8-bit float");
  }
}

bool isNarrow(const schema::Tensor& tensor) {
  return tensor.type() == kInt4 || tensor.type() == kInt2 || tensor.type() == kUint4;
}

bool isResource(const schema::Tensor& tensor) { return tensor.type() == kResource; }

Shape shapeOf(const schema::Tensor& tensor) {
  Shape shape;
  for (const int64_t length : toIntegers(tensor.shape())) shape.push_back(checkedDimension(length));
  return shape;
}

std::vector<DeclaredDim> declaredShape(const schema::Tensor& tensor) {
  const bool isDynamic = countOf(tensor.shape_signature()) > 0;
  std::vector<DeclaredDim> dims;
  for (const int64_t length : toIntegers(isDynamic ? tensor.shape_signature() : tensor.shape())) {
    dims.push_back({length < 0 ? Dim() : length});
  }
  return dims;
}

std::optional<Quantization> quantizationOf(const schema::Tensor& tensor) {
  const schema::Quantization* stated = tensor.quantization();
  if (!stated || isResource(tensor) || !isInteger(dtypeOf(tensor))) return std::nullopt;
  if (stated->details_as_Blocks()) return std::nullopt;
  if (stated->details()) fail(ErrorCode::Unsupported, "custom quantisation is not supported");
  const size_t count = countOf(stated->scale());
  // Converters write a scale of zero for integers that stand for themselves.
  if (count == 0 || (count == 1 && stated->scale()->Get(0) == 0)) return std::nullopt;

  Quantization result{{stated->scale()->begin(), stated->scale()->end()},
                      toIntegers(stated->zero_point())};
  // One zero point may serve every channel.
  if (result.zeroPoints.size() <= 1) {
    result.zeroPoints.resize(count, result.zeroPoints.empty() ? 0 : result.zeroPoints[0]);
  }
  const Shape shape = shapeOf(tensor);
  // Old converters gave a depthwise bias the axis of its filter.
  if (count > 1) result.axis = shape.size() == 1 ? 0 : resolveAxis(stated->axis(), shape.size());
  if (result.zeroPoints.size() != count || (result.axis && shape[*result.axis] != count)) {
    fail(ErrorCode::InvalidModel, count, " scales and ", result.zeroPoints.size(),
         " zero points do not fit the shape ", shape);
  }
  return result;
}

Tensor Constants::read(const schema::Tensor& tensor) {
  const Range bytes = file_.bytesOf(tensor);
  const DType dtype = dtypeOf(tensor);
  const Shape shape = shapeOf(tensor);
  const auto readAs = [&](const Shape& stored) {
    return isNarrow(tensor) ? readNarrow(file_.source, bytes, tensor.type(), stored)
                            : readTensor(file_.source, bytes, dtype, stored);
  };
  if (dtype == DType::String) return readStrings(file_.source, bytes, shape);
  if (const auto* sparsity = tensor.sparsity()) {
    const std::vector<size_t> places = placesOfStored(*sparsity, shape);
    return densify(readAs({places.size()}), places, shape);
  }
  if (isNarrow(tensor)) return readAs(shape);

  std::optional<Tensor>& known = byBuffer_[tensor.buffer()];
  if (!known || known->dtype() != dtype || known->shape() != shape)
    return known.emplace(readAs(shape));
  // The passes may read it again for each tensor.
  LoadBudget::spend(bytes.size());
  return *known;
}

}  // namespace lanewise::tflite
