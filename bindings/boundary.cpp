#include "boundary.h"

#include <cstdlib>
#include <memory>
#include <new>

namespace lanewise::bindings {
namespace {

using emscripten::val;

/// Unlike an `Error`, it can be thrown when there is no memory left for a message.
struct Shortage : std::bad_alloc {
  explicit Shortage(size_t needed) : bytes(needed) {}

  size_t bytes;
};

std::vector<double> argumentBuffer;
std::vector<double> resultBuffer;
std::exception_ptr failure;
bool failed = false;

Handle reserveArguments(size_t count) {
  argumentBuffer.resize(count);
  return handleOf(argumentBuffer.data());
}

Handle failureFlag() { return handleOf(&failed); }

val record(ErrorCode code, const val& message) {
  val error = val::object();
  error.set("code", textOf(nameOf(code)));
  error.set("message", message);
  return error;
}

/// It takes nothing from the heap, which may be full.
val takeFailure() {
  failed = false;
  try {
    std::rethrow_exception(std::exchange(failure, nullptr));
  } catch (const Error& error) {
    return record(error.code(), textOf(error.message()));
  } catch (const Shortage& shortage) {
    const val start("out of memory: ");
    return record(ErrorCode::OutOfMemory,
                  start.call<val>("concat", shortage.bytes, val(" more bytes were needed")));
  } catch (const std::length_error&) {
    return record(ErrorCode::LimitExceeded, val("a list is too long for 32-bit memory"));
  } catch (const std::exception& error) {
    return record(ErrorCode::Internal, textOf(error.what()));
  }
}

}  // namespace

Arguments::Arguments() : next_(argumentBuffer.data()) {}

Shape Arguments::shape() {
  Shape shape;
  for (size_t left = count(); left > 0; --left) {
    shape.push_back(checkedDimension(static_cast<int64_t>(std::clamp(number(), -0x1p62, 0x1p62))));
  }
  return shape;
}

val textOf(std::string_view utf8) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it
  return val::module_property("textAt")(handleOf(utf8.data()), utf8.size());
}

std::vector<char> bytesOf(const val& array) {
  return emscripten::convertJSArrayToNumberVector<char>(array);
}

Handle sendTensors(std::span<Tensor> tensors) {
  constexpr size_t kMostNumbers = 5 + kMaxRank;
  const size_t needed = 1 + checkedMultiply(tensors.size(), kMostNumbers);
  if (resultBuffer.size() < needed) resultBuffer.resize(needed);
  // JavaScript gets all of them or none.
  std::vector<std::unique_ptr<Tensor>> boxes(tensors.size());
  std::ranges::transform(tensors, boxes.begin(), [](Tensor& tensor) {
    return std::make_unique<Tensor>(std::move(tensor));
  });
  double* next = resultBuffer.data();
  *next++ = tensors.size();
  for (std::unique_ptr<Tensor>& box : boxes) {
    const Tensor* tensor = box.release();
    *next++ = handleOf(tensor);
    *next++ = std::to_underlying(tensor->dtype());
    *next++ = handleOf(tensor->storage()->data());
    *next++ = tensor->annotations() ? 1 : 0;
    *next++ = tensor->shape().size();
    for (const size_t length : tensor->shape()) *next++ = length;
  }
  return handleOf(resultBuffer.data());
}

void recordFailure() {
  failure = std::current_exception();
  failed = true;
}

EMSCRIPTEN_BINDINGS(boundary) {
  expose<reserveArguments>("reserveArguments");
  emscripten::function("failureFlag", failureFlag);
  emscripten::function("takeFailure", takeFailure);
}

}  // namespace lanewise::bindings

// The library's own forgets how much it was asked for. Its `operator delete` calls `free`.
void* operator new(size_t sz) {
  if (void* block = std::malloc(sz)) return block;
  throw lanewise::bindings::Shortage(sz);
}
