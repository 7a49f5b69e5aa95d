#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

#include "ops/term.h"

// What the importers share. Each has tables of lowerings: functions that say one operator of the
// format in core operators.
namespace lanewise {

/// An operator in a model's file, with its inputs, and a builder for what it lowers to.
class SourceNode : public ops::Builder {
 public:
  SourceNode(Graph& graph, Values inputs, size_t outputCount)
      : Builder(graph), outputCount(outputCount), inputs_(std::move(inputs)) {}

  /// An error if it is missing.
  Value* input(size_t index) const;
  Value* optionalInput(size_t index) const {
    return index < inputs_.size() ? inputs_[index] : nullptr;
  }
  ops::Term term(Value* value) const { return {graph, value}; }
  /// `input`, for a formula.
  ops::Term operator[](size_t index) const { return term(input(index)); }
  /// There may be none, but none may be left out.
  Values inputsFrom(size_t first) const;
  /// All of them, of which there is at least one.
  Values variadicInputs() const;
  /// Folds them with a binary function.
  Value* combineAll(Function function) const;
  void replaceInputs(Values inputs) { inputs_ = std::move(inputs); }
  /// An error if it is not known at load.
  size_t rankOf(size_t inputIndex) const;

  const size_t outputCount;

 private:
  Values inputs_;
};

/// The outputs of a lowering: usually one value.
struct Lowered : Values {
  Lowered(Value* only) : Values{only} {}
  Lowered(ops::Term only) : Values{only} {}
  Lowered(Values all) : Values(std::move(all)) {}

  /// An error if there are too few.
  Value* output(size_t index) const;
};

template <class Context>
struct Lowering {
  std::string_view type;
  Lowered (*lower)(const Context& node);
};

/// Null if no table has the type.
template <class Context>
const Lowering<Context>* findLowering(
    std::initializer_list<std::span<const Lowering<Context>>> tables, std::string_view type) {
  for (const auto table : tables) {
    const auto found = std::ranges::find(table, type, &Lowering<Context>::type);
    if (found != table.end()) return &*found;
  }
  return nullptr;
}

template <Function F, class Context>
Lowered unary(const Context& node) {
  return node.apply(F, node.input(0));
}

template <Function F, class Context>
Lowered variadic(const Context& node) {
  return node.combineAll(F);
}

/// Refuses a model with the whole list of what it lacks, so that one try tells the user all.
void refuseMissingOperators(const std::set<std::string>& missing);

}  // namespace lanewise
