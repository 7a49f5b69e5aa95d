#pragma once

#include <string_view>
#include <unordered_map>

#include "graph/operator.h"

// Operators that turn values, strings among them, into int64 numbers.
namespace lanewise::ops {

/// The index of each element among some keys, or their count where it is none of them. If the keys
/// are a matrix of numbers, whole rows along the last axis are looked up. Numbers match by bits.
class Lookup final : public Operator {
 public:
  using Attributes = Tensor;

  explicit Lookup(Tensor keys);

  OperatorTraits traits() const override { return {.name = "Lookup"}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;

  /// Looks up item `index` of a tensor's data. Of equal keys, the last one counts.
  size_t find(const std::byte* items, size_t index) const;

 private:
  std::string_view itemOf(const std::byte* items, size_t index) const;

  Tensor keys_;
  size_t itemSize_;
  std::unordered_map<std::string_view, size_t> indices_;
};

/// For each row of a matrix, how many distinct rows come before it in lexicographic order.
struct DenseRank final : Operator {
  OperatorTraits traits() const override { return {.name = "DenseRank"}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
