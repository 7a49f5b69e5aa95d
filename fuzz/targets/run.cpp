// Loads a model of either format with every pass, and calls it in each way that a user can.

#include <random>

#include "harness.h"
#include "kernels/convert.h"
#include "runtime/session.h"

namespace lanewise::fuzz {
namespace {

using Random = std::minstd_rand;

/// Mostly numbers that are valid as indices and lengths.
double feedElement(Random& random) {
  constexpr std::array<double, 8> kHostile{-1, -7, 0.5, 300, 0x1p31, -0x1p63, INFINITY, NAN};
  return random() % 16 == 0 ? kHostile[random() % kHostile.size()] : random() % 3;
}

Tensor feedFor(const TensorInfo& info, size_t freeLength, Random& random) {
  Shape shape(info.ranked ? 0 : random() % 4, freeLength);
  for (const Dim dim : info.dims) shape.push_back(dim.isNumber() ? toSize(dim) : freeLength);
  // Loops over an empty tensor's other axes take time too, so those must fit the heap.
  Shape filled = shape;
  std::ranges::replace(filled, 0, 1);
  const Tensor feed(info.dtype, shape, nullptr, Tensor(info.dtype, filled).storage());
  if (info.dtype == DType::String) {
    constexpr std::array<std::string_view, 4> kTexts{"", "a", "12", "One twö \xff"};
    for (StringHandle& handle : feed.elements<StringHandle>()) {
      const std::string_view text = kTexts[random() % kTexts.size()];
      handle = {text.data(), text.size()};
    }
    return feed;
  }
  std::vector<double> numbers(feed.size());
  std::ranges::generate(numbers, [&] { return feedElement(random); });
  kernels::convert(DType::Float64, numbers.data(), info.dtype, feed.bytes().data(), feed.size());
  return feed;
}

void runOnce(Session& session, size_t signature, std::span<const Payload> feeds) {
  // An endless loop is a valid model, so a run that goes on is aborted.
  constexpr double kMilliseconds = 20;
  attempt([&] {
    session.start(signature, feeds, false);
    if (session.advance(kMilliseconds)) session.finish([](auto&& /*results*/) {});
  });
  session.cancel();
}

void call(Session& session, size_t signature, size_t freeLength, Random& random) {
  const Graph& graph = session.signatures()[signature].graph;
  std::vector<Payload> feeds;
  std::vector<Shape> shapes;
  std::vector<batching::Sample> samples;
  for (const Port& input : graph.inputs()) {
    if (input.state) continue;
    const TensorInfo& info = input.value->info;
    const Tensor feed = feedFor(info, freeLength, random);
    const bool isAbsent = input.isOptional && random() % 2 == 0;
    feeds.push_back(isAbsent ? Payload() : std::vector(info.isSequence ? random() % 3 : 1, feed));
    shapes.push_back(feed.shape());
    const bool hasRows = info.rank() > 0 && !info.dims[0].isNumber();
    samples.push_back({feed, hasRows ? std::optional<size_t>(0) : std::nullopt});
  }
  for (const Port& output : graph.outputs()) publishedShape(output, graph.inputs());
  attempt([&] { session.inferShapes(signature, shapes); });
  runOnce(session, signature, feeds);
  if (freeLength != 1) return;
  // A graph that is divided by rows takes the request that each row is from, and others ignore it.
  constexpr int32_t kOwner = 0;
  feeds.emplace_back(std::vector{Tensor::copyOf(DType::Int32, {1}, &kOwner)});
  runOnce(session, session.planBatch(signature, samples, 2).index, feeds);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::optional<Module> module = tryToLoad({data, size}, true);
  // Keeping these in the corpus would spend the search on what the other targets cover.
  if (!module) return -1;
  Session session(std::move(*module));
  Random random(std::hash<std::string_view>()({reinterpret_cast<const char*>(data), size}));
  const SmallHeap heap;
  for (size_t signature = 0; signature < session.signatures().size(); ++signature) {
    // The second call binds again, and finds what the first has left.
    for (const size_t freeLength : {size_t{1}, size_t{random() % 9}}) {
      attempt([&] { call(session, signature, freeLength, random); });
    }
  }
  return 0;
}

}  // namespace lanewise::fuzz
