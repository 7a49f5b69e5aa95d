#include "harness.h"

#include <cstdio>
#include <cstdlib>
#include <new>
#include <stdexcept>

#include "base/error.h"
#include "runtime/load.h"

namespace lanewise::fuzz {
namespace {

constexpr size_t kSmallHeapBlock = 1 << 20;
size_t largestBlock = SIZE_MAX;

ByteSource sourceOf(Bytes file) {
  return {file.size(), [file](size_t offset, std::span<std::byte> target) {
            std::ranges::copy(std::as_bytes(file.subspan(offset, target.size())), target.begin());
          }};
}

}  // namespace

Format formatOf(Bytes file) {
  const bool isTflite =
      file.size() >= 8 && std::ranges::equal(file.subspan(4, 4), std::string_view("TFL3"));
  return isTflite ? Format::Tflite : Format::Onnx;
}

bool attempt(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::Internal) return false;
    std::fprintf(stderr, "INTERNAL: %s\n", error.what());
    std::abort();
  } catch (const std::bad_alloc&) {
    return false;
  } catch (const std::length_error&) {
    return false;
  }
}

std::optional<Module> tryToLoad(Bytes file, bool optimize) {
  ByteSource source = sourceOf(file);
  source.openBeside = [file](const std::string& /*location*/) { return sourceOf(file); };
  attempt([&] { surveyModel(source, {[](const auto&...) {}, [](const auto&...) {}}); });
  std::optional<Module> module;
  attempt([&] { module.emplace(loadModule(source, optimize)); });
  return module;
}

SmallHeap::SmallHeap() { largestBlock = kSmallHeapBlock; }
SmallHeap::~SmallHeap() { largestBlock = SIZE_MAX; }

// The linker sends calls of `malloc` and `operator new` here.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

void* __real_malloc(size_t size);
void* __real__Znwm(size_t size);

void* __wrap_malloc(size_t size) { return size > largestBlock ? nullptr : __real_malloc(size); }

void* __wrap__Znwm(size_t size) {
  if (size > largestBlock) throw std::bad_alloc();
  return __real__Znwm(size);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace lanewise::fuzz
