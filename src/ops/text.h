#pragma once

#include <string>

#include "graph/operator.h"

// Operators on strings. Their inputs are parameters, since the text decides the memory they need.
namespace lanewise::ops {

/// Joins each string with the one at its place in a second input of the same shape.
struct StringConcat final : Operator {
  OperatorTraits traits() const override { return {.name = "StringConcat", .parameters = {0, 2}}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

struct ChangeCaseAttributes {
  bool toUpper = false;
};

/// Maps each character on its own, by Unicode's simple rules and in no locale.
struct ChangeCase final : WithAttributes<ChangeCaseAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "ChangeCase", .parameters = {0, 1}}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;

  std::string changed(std::string_view text) const;
};

struct StringSplitAttributes {
  /// If it is empty, any run of white space separates two pieces, and no piece is empty.
  std::string delimiter;
  /// Negative for no limit.
  int64_t maxSplits = -1;
  /// Give the int64 count of each string's pieces, and not the pieces.
  bool counts = false;
};

/// The pieces of each string along a new last axis, which empty strings fill up.
struct StringSplit final : WithAttributes<StringSplitAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "StringSplit", .parameters = {0, 1}}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;

 private:
  /// Counts the pieces, and writes them too unless `pieces` is null.
  size_t split(std::string_view text, StringHandle* pieces) const;
};

}  // namespace lanewise::ops
