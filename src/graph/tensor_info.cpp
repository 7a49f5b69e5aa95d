#include "graph/tensor_info.h"

#include "base/error.h"
#include "base/size.h"
#include "kernels/convert.h"

namespace lanewise {
namespace {

template <class T>
std::optional<std::vector<T>> elementsAs(const TensorInfo& info, DType dtype) {
  if (!info.data) return std::nullopt;
  std::vector<T> elements(info.size());
  kernels::convert(info.dtype, info.data, dtype, elements.data(), elements.size());
  return elements;
}

}  // namespace

TensorInfo::TensorInfo(const Tensor& tensor)
    : dtype(tensor.dtype()),
      ranked(true),
      data(tensor.storage()->data()),
      dims(std::from_range, tensor.shape()),
      annotations(tensor.annotations()),
      storage(tensor.storage()) {}

TensorInfo::TensorInfo(const TensorInfo&) = default;
TensorInfo::TensorInfo(TensorInfo&&) noexcept = default;
TensorInfo& TensorInfo::operator=(const TensorInfo&) = default;
TensorInfo& TensorInfo::operator=(TensorInfo&&) noexcept = default;
TensorInfo::~TensorInfo() = default;

void TensorInfo::setDims(const Dims& known) {
  ranked = true;
  dims = known;
}

void TensorInfo::setStorage(std::shared_ptr<Storage> elements) {
  data = elements ? elements->data() : nullptr;
  storage = std::move(elements);
}

bool TensorInfo::isConcrete() const { return ranked && std::ranges::all_of(dims, &Dim::isNumber); }

size_t TensorInfo::bytes() const { return checkedMultiply(size(), sizeOf(dtype)); }

std::optional<std::vector<int64_t>> TensorInfo::integers() const {
  if (!isInteger(dtype)) fail(ErrorCode::TypeMismatch, "expected integers, got ", *this);
  return elementsAs<int64_t>(*this, DType::Int64);
}

std::optional<std::vector<double>> TensorInfo::numbers() const {
  if (!isReal(dtype)) fail(ErrorCode::TypeMismatch, "expected real numbers, got ", *this);
  return elementsAs<double>(*this, DType::Float64);
}

std::optional<Dims> TensorInfo::elementsAsDims() const {
  if (rank() > 1) fail(ErrorCode::ShapeMismatch, "expected a list of dimensions, got ", *this);
  if (!isConcrete()) return std::nullopt;
  if (size() > kMaxRank) failRank(size());
  if (const auto known = integers()) return Dims(std::from_range, *known);
  if (!symbolicElements.empty()) return Dims(std::from_range, symbolicElements);
  return Dims(size(), Dim());
}

TensorInfo eitherOf(const TensorInfo& a, const TensorInfo& b) {
  if (a.dtype != b.dtype || a.isSequence != b.isSequence) {
    fail(ErrorCode::TypeMismatch, "expected one type, got ", a, " and ", b);
  }
  const TensorInfo& first = a.isVacant ? b : a;
  const TensorInfo& second = b.isVacant ? a : b;
  TensorInfo either;
  either.dtype = a.dtype;
  either.isSequence = a.isSequence;
  either.isVacant = a.isVacant && b.isVacant;
  either.ranked = first.ranked && second.ranked && first.rank() == second.rank();
  for (size_t axis = 0; either.ranked && axis < first.rank(); ++axis) {
    either.dims.push_back(first.dims[axis] == second.dims[axis] ? first.dims[axis] : Dim());
  }
  return either;
}

void appendTo(std::string& text, const TensorInfo& info) {
  if (info.isSequence) text += "a sequence of ";
  appendTo(text, info.dtype);
  if (info.ranked) text += join({" ", info.dims});
}

}  // namespace lanewise
