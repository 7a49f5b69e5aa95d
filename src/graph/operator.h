#pragma once

#include <memory>
#include <string_view>

#include "graph/plan.h"

namespace lanewise {

struct OperatorTraits {
  std::string_view name;
  /// The inputs whose values, and not only shapes, `infer` and `prepare` read.
  Range parameters;
  /// How many leading inputs have their elements moved to the outputs unchanged.
  size_t movedInputs = 0;
  /// The output is the first input's bytes under another shape, so there is nothing to run.
  bool isView = false;
  /// The output depends on the shapes of the inputs alone.
  bool readsOnlyShapes = false;
  /// Each run gives other outputs, so they are never computed ahead, or shared between nodes.
  bool isRandom = false;
  /// It is a `DynamicOperator`.
  bool isDynamic = false;

  bool isParameter(size_t input) const {
    return input >= parameters.begin && input < parameters.end;
  }
};

/// One computation with its attributes. It is immutable, and holds nothing about a node or a run.
class Operator {
 public:
  virtual ~Operator() = default;

  virtual OperatorTraits traits() const = 0;

  /// Checks the dtypes of the inputs, and gives that of the outputs.
  virtual DType inferType(Inputs inputs) const { return inputs[0].dtype; }

  /// Checks the shapes of the inputs, which all have a rank, and sets those of the outputs. It
  /// serves symbolic and concrete shapes alike. To defer, it leaves unknown whatever depends on a
  /// parameter that has no data yet.
  virtual void infer(Inputs inputs, Outputs outputs) const = 0;

  /// Chooses kernels. Every shape is concrete and has passed `infer`, the parameters have data, and
  /// some output is not empty. The plan may refer to this operator.
  virtual void prepare(Planner& plan) const = 0;

 protected:
  Operator() = default;
  Operator(const Operator&) = default;
};

using OperatorPtr = std::shared_ptr<const Operator>;

/// A base that gives an operator the fields of a plain struct of attributes.
template <class AttributesType, class Base = Operator>
struct WithAttributes : Base, AttributesType {
  using Attributes = AttributesType;

  explicit WithAttributes(Attributes attributes) : Attributes(std::move(attributes)) {}
};

/// Takes ownership. One deleter serves every operator, where `make_shared` has code for each.
OperatorPtr adopt(const Operator* op);

template <class Op>
OperatorPtr make(typename Op::Attributes attributes) {
  return adopt(new Op(std::move(attributes)));
}

template <class Op>
OperatorPtr make() {
  return adopt(new Op());
}

}  // namespace lanewise
