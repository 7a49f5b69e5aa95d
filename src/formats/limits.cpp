#include "formats/limits.h"

#include "base/error.h"

namespace lanewise {
namespace {

constexpr size_t kMaxNesting = 32;
constexpr size_t kMaxNodes = 1'000'000;
constexpr size_t kMaxExpandedNodes = 250'000;

size_t depth = 0;

}  // namespace

NestingLevel::NestingLevel() {
  if (depth == kMaxNesting) {
    fail(ErrorCode::LimitExceeded, "subgraphs and calls nest more than ", kMaxNesting, " deep");
  }
  ++depth;
}

NestingLevel::~NestingLevel() { --depth; }

void checkNodeCount(size_t count) {
  if (count > kMaxNodes) {
    fail(ErrorCode::LimitExceeded, "the model has more than ", kMaxNodes, " nodes");
  }
}

void Expansion::add(size_t nodes) {
  nodes_ += nodes;
  if (nodes_ > kMaxExpandedNodes) {
    fail(ErrorCode::LimitExceeded, "functions and subgraphs expand to more than ",
         kMaxExpandedNodes, " nodes");
  }
}

}  // namespace lanewise
