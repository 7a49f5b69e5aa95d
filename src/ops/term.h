#pragma once

#include <concepts>
#include <limits>

#include "ops/builder.h"
#include "ops/scatter.h"

namespace lanewise::ops {

class Term;

/// Part of a list of int64: a number, or a list that the graph computes.
struct Entry {
  Entry(std::integral auto number) : number(static_cast<int64_t>(number)) {}
  Entry(const Term& list);

  int64_t number = 0;
  Value* list = nullptr;
};

using Entries = std::initializer_list<Entry>;

template <class T>
concept Number = std::is_arithmetic_v<T>;

/// A value together with its graph, so that a composition reads as its formula does. Every
/// operation adds nodes. They broadcast, and a plain number takes the dtype of the other side.
class Term {
 public:
  using Integers = Builder::Integers;
  static constexpr int64_t kEnd = std::numeric_limits<int64_t>::max();

  Term(Graph& graph, Value* value) : graph_(&graph), value_(value) {}

  operator Value*() const { return value_; }
  Builder builder() const { return Builder(*graph_); }
  /// Another value of the same graph.
  Term with(Value* value) const { return {*graph_, value}; }

  const TensorInfo& info() const { return value_->info; }
  DType dtype() const { return info().dtype; }
  /// These two are errors if the answer is not known at load.
  size_t rank() const;
  int64_t fixedDim(int64_t axis) const;
  /// An error if the rank is known to be another.
  Term ofRank(size_t expected) const;

  /// An operator with this as its first input.
  Term then(OperatorPtr op, const Values& others = {}) const;

  /// A scalar of this dtype.
  Term like(double number) const;
  Term apply(Function function, double alpha = 0, double beta = 0) const;
  Term combine(Function function, Term other) const;
  Term combine(Function function, double other) const;
  Term square() const { return apply(Function::Square); }
  Term sqrt() const { return apply(Function::Sqrt); }
  Term max(auto other) const { return combine(Function::Maximum, other); }
  Term min(auto other) const { return combine(Function::Minimum, other); }
  /// Takes `ifTrue` where this holds.
  Term select(Term ifTrue, Term ifFalse) const;
  Term select(Term ifTrue, double ifFalse) const { return select(ifTrue, ifTrue.like(ifFalse)); }
  Term cast(DType dtype) const;
  /// In a float type that a composition of several steps loses nothing in.
  Term widened() const;
  /// Adds `bias`, in this dtype, unless it is null.
  Term plus(Value* bias) const;

  /// Lists of int64. That of `dim` has one entry.
  Term shape(int64_t start = 0, int64_t end = kEnd) const;
  Term dim(int64_t axis) const { return shape(axis, axis == -1 ? kEnd : axis + 1); }
  Term list(Entries entries) const;
  /// The product of a list, as a list of one.
  Term product() const { return reduce(Reduction::Product, {0}); }
  /// A tensor of this dtype that is `number` throughout.
  Term filled(double number, Entries shape) const;
  /// 0, 1, ... up to this one integer, which is left out.
  Term iota() const;
  /// The index along `axis`, shaped to broadcast with this.
  Term indicesAlong(int64_t axis) const;

  Term reshape(Entries shape) const;
  Term expand(Entries shape) const;
  Term unsqueeze(const Integers& axes) const;
  Term squeeze(const Integers& axes) const;
  Term transpose(const Axes& permutation) const;
  Term moveAxis(int64_t from, int64_t to) const;
  Term slice(int64_t axis, Entry start, Entry end = kEnd, Entry step = 1) const;
  /// One index of `axis`, without that axis.
  Term at(int64_t axis, int64_t index) const;
  Term gather(Term indices, int64_t axis = 0) const;
  Term gatherElements(Term indices, int64_t axis) const;
  /// See `Scatter`.
  Term scatter(Term indices, Term updates, const ScatterAttributes& how) const;
  /// Equal parts.
  std::vector<Term> split(int64_t axis, size_t count) const;
  Term concat(Term next, int64_t axis) const;
  Term pad(int64_t axis, Entry before, Entry after, double fill = 0) const;

  /// The axes from `first` on.
  Integers axesFrom(int64_t first) const;
  Term reduce(Reduction reduction, const Integers& axes, bool keepDims = true) const;
  Term sum(const Integers& axes, bool keepDims = true) const {
    return reduce(Reduction::Sum, axes, keepDims);
  }
  Term mean(const Integers& axes, bool keepDims = true) const;
  Term argMax(int64_t axis, bool keepDims = true) const;
  Term softmax(int64_t axis = -1, bool logarithm = false) const;
  Term matMul(Term right) const;

  Term operator-() const { return apply(Function::Negate); }
  Term operator!() const { return apply(Function::Not); }
  Term operator+(auto other) const { return combine(Function::Add, other); }
  Term operator-(auto other) const { return combine(Function::Subtract, other); }
  Term operator*(auto other) const { return combine(Function::Multiply, other); }
  Term operator/(auto other) const { return combine(Function::Divide, other); }
  Term operator%(auto other) const { return combine(Function::Modulo, other); }
  Term operator&(Term other) const { return combine(Function::And, other); }
  Term operator|(Term other) const { return combine(Function::Or, other); }
  Term operator<(auto other) const { return combine(Function::Less, other); }
  Term operator<=(auto other) const { return combine(Function::LessEqual, other); }
  Term operator>(auto other) const { return combine(Function::Greater, other); }
  Term operator>=(auto other) const { return combine(Function::GreaterEqual, other); }
  Term equals(auto other) const { return combine(Function::Equal, other); }
  friend Term operator-(Number auto number, Term term) { return term.like(number) - term; }
  friend Term operator/(Number auto number, Term term) { return term.like(number) / term; }

 private:
  Graph* graph_;
  Value* value_;
};

inline Entry::Entry(const Term& list) : list(list) {}

}  // namespace lanewise::ops
