#include "base/error.h"
#include "graph/verify.h"
#include "ops/builder.h"
#include "ops/gather.h"
#include "ops/split.h"
#include "passes/passes.h"
#include "runtime/arena.h"
#include "support.h"
#include "tensor/compare.h"

namespace lanewise::testing {
namespace {

AnnotationsPtr quantized(double scale) {
  return std::make_shared<Annotations>(Annotations{.quantization = Quantization{{scale}, {3}},
                                                   .minMax = std::array{-1.0, 1.0},
                                                   .narrowRange = true,
                                                   .finalDtype = DType::Float16});
}

Value* addMatrixInput(Graph& graph, const std::string& name, Dim rows, Dim columns) {
  return graph.addInput(
      {.name = name, .declaredShape = std::vector<DeclaredDim>{{rows}, {columns}}}, DType::Float32);
}

TEST_CASE("a clone of a graph value") {
  Graph graph;
  Random random(1);

  SUBCASE("copies its data") {
    const Tensor data = Tensor::copyOf(
        DType::Int8, {5}, random.bits(DType::Int8, {5}).bytes().data(), quantized(0.5));
    const Value* copy = graph.clone(*graph.constant(data), "copy");
    CHECK(equals(copy->info.tensor(), data, Equality::Bitwise));
    CHECK(copy->info.storage != data.storage());
    CHECK(graph.find("copy") == copy);
  }
  SUBCASE("is its attributes alone where it has none") {
    Value* input = addMatrixInput(graph, "x", Dim(), 3);
    input->info.annotations = quantized(0.5);
    const TensorInfo& copy = graph.clone(*input, "copy")->info;
    CHECK(copy.data == nullptr);
    CHECK(copy.dtype == DType::Float32);
    CHECK((copy.dims == input->info.dims));
    CHECK(sameAnnotations(copy.annotations, quantized(0.5)));
  }
  SUBCASE("cannot take a name that is in use") {
    Value* value = graph.scalar(1, DType::Int32);
    graph.define("taken", value);
    CHECK_THROWS_WITH_AS(graph.clone(*value, "taken"), doctest::Contains("\"taken\""), Error);
  }
}

TEST_CASE("symbolic dimensions go through the arithmetic on shapes") {
  Graph graph;
  const ops::Builder build(graph);
  Value* x = addMatrixInput(graph, "x", Dim(), 12);
  Value* rows = build.add<ops::Gather>({}, {build.shapeOf(x), build.integers({0})});
  Value* target =
      build.concat({build.combine(Function::Multiply, rows, 3), build.integers({-1})}, 0);
  CHECK((build.reshape(x, target)->info.dims == Dims{x->info.dims[0] * 3, 4}));
}

TEST_CASE("a rewrite leaves only what the outputs need") {
  Graph graph;
  const ops::Builder build(graph);
  Value* x = addMatrixInput(graph, "x", 2, 3);
  const Values rows = graph.add(make<ops::Split>({}), {build.apply(Function::Exp, x)}, 2);
  graph.addOutput({.value = build.apply(Function::Negate, rows[0])});
  graph.addOutput({.value = build.apply(Function::Negate, rows[1])});

  // Replaces the user of one row, and adds a node that nothing takes.
  const auto bypass = [&](const Value* row) {
    graph.rewriteValues([&](Node& node) -> Value* {
      build.combine(Function::Add, x, 1.0);
      return node.inputs[0] == row ? x : nullptr;
    });
    verify(graph);
  };
  bypass(rows[0]);
  CHECK(graph.nodes().size() == 3);
  bypass(rows[1]);
  CHECK(graph.nodes().empty());
  CHECK(x->uses == 2);
}

TEST_CASE("constants merge only when dtype, shape, annotations and bits all agree") {
  const auto merges = [](const Tensor& a, const Tensor& b) {
    Graph graph;
    const ops::Builder build(graph);
    Value* shape = graph.addInput({.name = "shape"}, DType::Int64);
    for (const Tensor& tensor : {a, b}) {
      graph.addOutput({.name = "y", .value = build.reshape(graph.constant(tensor), shape)});
    }
    passes::deduplicateConstants(graph);
    verify(graph);
    return graph.nodes().front().inputs[0] == graph.nodes().back().inputs[0];
  };
  const std::array<float, 2> zeros{0, 0};
  const auto like = [&](DType dtype, const Shape& shape, AnnotationsPtr annotations = nullptr) {
    return Tensor::copyOf(dtype, shape, zeros.data(), std::move(annotations));
  };
  const Tensor plain = like(DType::Float32, {2});
  const Tensor nan = Tensor::vectorOf(std::array{std::nanf("")});
  CHECK(merges(plain, plain.clone()));
  CHECK(merges(nan, nan.clone()));
  CHECK(merges(like(DType::Int8, {8}, quantized(0.5)), like(DType::Int8, {8}, quantized(0.5))));
  CHECK_FALSE(merges(plain, Tensor::vectorOf(std::array{0.0F, -0.0F})));
  CHECK_FALSE(merges(plain, like(DType::Int32, {2})));
  CHECK_FALSE(merges(plain, like(DType::Float32, {1, 2})));
  CHECK_FALSE(
      merges(like(DType::Int8, {8}, quantized(0.5)), like(DType::Int8, {8}, quantized(0.25))));
  CHECK_FALSE(merges(like(DType::Int8, {8}, quantized(0.5)), like(DType::Int8, {8})));

  std::vector<float> weights(1000, 1);
  const Tensor large = Tensor::vectorOf(weights);
  CHECK(merges(large, large.clone()));
  weights.back() = 2;
  CHECK_FALSE(merges(large, Tensor::vectorOf(weights)));
}

TEST_CASE("the arena keeps live blocks apart, and in place while they fit") {
  Random random(2);
  for (int round = 0; round < 50; ++round) {
    Arena arena;
    std::vector<Range> lifetimes;
    std::vector<size_t> sizes;
    for (size_t step = 0; step < 40; ++step) {
      lifetimes.push_back({step, step + random.size(0, 6)});
      sizes.push_back(random.size(1, 5000));
      arena.resize(arena.addBlock(step, lifetimes.back().end), sizes.back());
    }
    arena.place();
    size_t overlaps = 0;
    for (size_t a = 0; a < sizes.size(); ++a) {
      for (size_t b = a + 1; b < sizes.size() && lifetimes[b].begin <= lifetimes[a].end; ++b) {
        if (arena.address(a) < arena.address(b) + sizes[b] &&
            arena.address(b) < arena.address(a) + sizes[a])
          ++overlaps;
      }
    }
    CHECK(overlaps == 0);

    const void* last = arena.address(sizes.size() - 1);
    for (size_t block = 0; block < sizes.size(); ++block) arena.resize(block, sizes[block] / 2);
    arena.place();
    CHECK(static_cast<const void*>(arena.address(sizes.size() - 1)) == last);
  }
}

}  // namespace
}  // namespace lanewise::testing
