#include "boundary.h"

#include <new>
#include <vector>

namespace lanewise::bindings {
namespace {

using emscripten::val;

std::vector<double> argumentBuffer;
std::vector<double> resultBuffer;
std::exception_ptr failure;
bool failed = false;

Handle reserveArguments(size_t count) {
  argumentBuffer.resize(count);
  return handleOf(argumentBuffer.data());
}

Handle failureFlag() { return handleOf(&failed); }

val record(ErrorCode code, const std::string& message) {
  val error = val::object();
  error.set("code", std::string(nameOf(code)));
  error.set("message", message);
  return error;
}

val takeFailure() {
  failed = false;
  try {
    std::rethrow_exception(std::exchange(failure, nullptr));
  } catch (const Error& error) {
    return record(error.code(), error.message());
  } catch (const std::bad_alloc&) {
    return record(ErrorCode::OutOfMemory, "out of memory");
  } catch (const std::length_error&) {
    return record(ErrorCode::LimitExceeded, "a list is too long for 32-bit memory");
  } catch (const std::exception& error) {
    return record(ErrorCode::Internal, error.what());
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

Handle sendTensors(std::span<Tensor> tensors) {
  constexpr size_t kMostNumbers = 5 + kMaxRank;
  const size_t needed = 1 + checkedMultiply(tensors.size(), kMostNumbers);
  if (resultBuffer.size() < needed) resultBuffer.resize(needed);
  double* next = resultBuffer.data();
  *next++ = tensors.size();
  for (Tensor& moved : tensors) {
    auto* tensor = new Tensor(std::move(moved));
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
