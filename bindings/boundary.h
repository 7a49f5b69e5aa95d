#pragma once

#include <emscripten/bind.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/size.h"
#include "tensor/tensor.h"

// How calls cross to and from JavaScript. Objects cross as integer handles, and lists as numbers in
// two buffers that JavaScript reads and writes in place, because Embind's classes and vectors cost
// more than a small operator does. `web/boundary.ts` is the other side.
namespace lanewise::bindings {

using Handle = uint32_t;

template <class T>
Handle handleOf(T* object) {
  return reinterpret_cast<uintptr_t>(object);
}

template <class T>
T& objectAt(Handle handle) {
  return *reinterpret_cast<T*>(handle);  // NOLINT(performance-no-int-to-ptr)
}

/// Reads the numbers that JavaScript wrote for this call, in order.
class Arguments {
 public:
  Arguments();

  double number() { return *next_++; }
  size_t count() { return static_cast<size_t>(number()); }
  /// A count, and then that many numbers.
  std::span<const double> list() {
    const size_t size = count();
    return {std::exchange(next_, next_ + size), size};
  }
  /// A count, and then that many dimensions.
  Shape shape();
  const Tensor& tensor() { return objectAt<Tensor>(count()); }

 private:
  const double* next_;
};

// Embind's own std::string does not check its allocations, so text crosses by these two.
emscripten::val textOf(std::string_view utf8);
std::vector<char> bytesOf(const emscripten::val& array);

emscripten::val arrayOf(auto&& items, const auto& convert) {
  emscripten::val array = emscripten::val::array();
  for (const auto& item : items) array.call<void>("push", convert(item));
  return array;
}

/// A `CoreAnnotations` of `web/annotations.ts`. It takes nothing from the heap, so it cannot fail.
emscripten::val describeAnnotations(const Annotations& annotations);

/// Gives tensors to JavaScript, which must release each. Returns the address of their count,
/// followed for each by its handle, dtype, data address, whether it has annotations, and shape.
Handle sendTensors(std::span<Tensor> tensors);

/// Keeps the exception in flight for JavaScript to fetch.
void recordFailure();

template <auto Function>
struct Guarded;

/// The one place where exceptions stop. A failed call returns zero or undefined, and raises a flag.
template <class Result, class... Parameters, Result (*Function)(Parameters...)>
struct Guarded<Function> {
  static Result call(Parameters... parameters) {
    try {
      return Function(std::forward<Parameters>(parameters)...);
    } catch (...) {
      recordFailure();
      return Result();
    }
  }
};

template <auto Function>
void expose(const char* name) {
  emscripten::function(name, &Guarded<Function>::call);
}

}  // namespace lanewise::bindings
