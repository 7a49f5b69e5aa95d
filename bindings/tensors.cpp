#include "boundary.h"
#include "tensor/compare.h"

namespace lanewise::bindings {
namespace {

using emscripten::val;

/// Arguments: the dtype and the shape. The elements are left for JavaScript to write.
Handle createTensor() {
  Arguments arguments;
  const auto dtype = static_cast<DType>(arguments.count());
  Tensor tensor(dtype, arguments.shape());
  return sendTensors({&tensor, 1});
}

/// Arguments: the length in bytes of each string, which `utf8` holds end to end.
void writeStrings(Handle handle, const val& utf8) {
  const std::vector<char> text = bytesOf(utf8);
  Arguments arguments;
  const Tensor& tensor = objectAt<Tensor>(handle);
  const char* next = text.data();
  for (StringHandle& element : tensor.elements<StringHandle>()) {
    element = {next, arguments.count()};
    next += element.size;
  }
  tensor.storage()->adoptStrings();
}

/// `fields` is a `CoreAnnotations` of `web/annotations.ts`.
void annotate(Handle handle, const val& fields) {
  const auto numbers = [&](const char* name) {
    return emscripten::convertJSArrayToNumberVector<double>(fields[name]);
  };
  Annotations annotations{.narrowRange = fields["narrowRange"].isTrue()};
  if (fields["scales"].isArray()) {
    Quantization& quantization = annotations.quantization.emplace(numbers("scales"));
    for (const double point : numbers("zeroPoints"))
      quantization.zeroPoints.push_back(static_cast<int64_t>(point));
    if (fields["axis"].isNumber()) quantization.axis = fields["axis"].as<size_t>();
  }
  if (fields["minMax"].isArray()) annotations.minMax = {numbers("minMax")[0], numbers("minMax")[1]};
  if (fields["finalDtype"].isNumber())
    annotations.finalDtype = DType{fields["finalDtype"].as<uint8_t>()};
  auto& tensor = objectAt<Tensor>(handle);
  tensor = {tensor.dtype(), tensor.shape(), std::make_shared<Annotations>(annotations),
            tensor.storage()};
}

/// Another tensor of the same elements.
Handle withAnnotations(Handle handle, const val& fields) {
  Tensor tensor = objectAt<Tensor>(handle);
  annotate(handleOf(&tensor), fields);
  return sendTensors({&tensor, 1});
}

val annotationsOf(Handle handle) {
  return describeAnnotations(*objectAt<Tensor>(handle).annotations());
}

/// Another handle to the same elements, which outlives the first.
Handle shareTensor(Handle handle) { return handleOf(new Tensor(objectAt<Tensor>(handle))); }

Handle cloneTensor(Handle handle) {
  Tensor copy = objectAt<Tensor>(handle).clone();
  return sendTensors({&copy, 1});
}

bool equalTensors(Handle a, Handle b, bool bitwise) {
  return equals(objectAt<Tensor>(a), objectAt<Tensor>(b),
                bitwise ? Equality::Bitwise : Equality::ByValue);
}

void releaseTensor(Handle handle) { delete &objectAt<Tensor>(handle); }

}  // namespace

val describeAnnotations(const Annotations& annotations) {
  const auto toNumber = [](auto number) { return static_cast<double>(number); };
  val fields = val::object();
  fields.set("narrowRange", annotations.narrowRange);
  if (const auto& quantization = annotations.quantization) {
    fields.set("scales", arrayOf(quantization->scales, toNumber));
    fields.set("zeroPoints", arrayOf(quantization->zeroPoints, toNumber));
    if (quantization->axis) fields.set("axis", *quantization->axis);
  }
  if (annotations.minMax) fields.set("minMax", arrayOf(*annotations.minMax, toNumber));
  if (annotations.finalDtype) fields.set("finalDtype", std::to_underlying(*annotations.finalDtype));
  return fields;
}

EMSCRIPTEN_BINDINGS(tensors) {
  expose<createTensor>("createTensor");
  expose<writeStrings>("writeStrings");
  expose<annotate>("annotate");
  expose<withAnnotations>("withAnnotations");
  expose<annotationsOf>("annotationsOf");
  expose<shareTensor>("shareTensor");
  expose<cloneTensor>("cloneTensor");
  expose<equalTensors>("equalTensors");
  expose<releaseTensor>("releaseTensor");
}

}  // namespace lanewise::bindings
