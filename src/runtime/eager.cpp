#include "runtime/eager.h"

#include <bit>

#include "graph/evaluate.h"
#include "ops/table.h"
#include "tensor/compare.h"

namespace lanewise {
namespace {

/// An operator with the types and shapes of one call. Between runs it holds no elements but those
/// of its parameters.
class BoundCall {
 public:
  explicit BoundCall(const EagerCall& call)
      : row_(call.row),
        attributes_(std::from_range, call.attributes),
        op_(ops::makeOperator(call.row, call.attributes)),
        outputs_(call.outputCount) {
    infos_.reserve(call.inputs.size());
    for (const Tensor* input : call.inputs) {
      inputs_.push_back(input ? &infos_.emplace_back(*input) : nullptr);
    }
    inferOutputs(*op_, inputs_, outputs_);
  }

  void runFirst(std::vector<Tensor>& results) {
    evaluate(*op_, inputs_, outputs_);
    takeResults(results);
    const OperatorTraits traits = op_->traits();
    auto info = infos_.begin();
    for (size_t index = 0; index < inputs_.size(); ++index) {
      if (!inputs_[index]) continue;
      if (!traits.isParameter(index)) info->setStorage(nullptr);
      ++info;
    }
  }

  /// A view has no plan, and what becomes of per-axis scales may depend on the elements.
  bool isWorthKeeping() const {
    constexpr size_t kMostTensors = 32;
    return !op_->traits().isView && inputs_.size() + outputs_.size() <= kMostTensors &&
           std::ranges::none_of(infos_, [](const TensorInfo& info) { return !!info.annotations; });
  }

  bool serves(const EagerCall& call) const {
    const auto sameBits = [](double a, double b) {
      return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b);
    };
    return row_ == call.row && outputs_.size() == call.outputCount &&
           std::ranges::equal(attributes_, call.attributes, sameBits) &&
           std::ranges::equal(inputs_, call.inputs, fits);
  }

  void runAgain(const EagerCall& call, std::vector<Tensor>& results) {
    auto info = infos_.begin();
    for (const Tensor* input : call.inputs) {
      if (input) (info++)->data = input->storage()->data();
    }
    for (TensorInfo& output : outputs_) {
      output.setStorage(Storage::allocate(output.dtype, output.size()));
    }
    if (!plan_) plan_ = makePlan(*op_, inputs_, outputs_);
    const Buffer memory = plan_->memoryBytes() > 0 ? Buffer(plan_->memoryBytes()) : Buffer();
    plan_->run(inputs_, outputs_, memory.data());
    takeResults(results);
  }

 private:
  static bool fits(const TensorInfo* known, const Tensor* given) {
    if (!known || !given) return !known && !given;
    if (known->storage) return equals(known->tensor(), *given, Equality::Bitwise);
    return known->dtype == given->dtype() && !given->annotations() &&
           std::ranges::equal(known->dims, given->shape(), {}, &Dim::number,
                              [](size_t length) { return int64_t{length}; });
  }

  void takeResults(std::vector<Tensor>& results) {
    for (TensorInfo& output : outputs_) {
      results.emplace_back(output.dtype, output.shape(), output.annotations,
                           std::move(output.storage));
    }
  }

  size_t row_;
  std::vector<double> attributes_;
  OperatorPtr op_;
  /// Of the inputs that are present.
  std::vector<TensorInfo> infos_;
  std::vector<const TensorInfo*> inputs_;
  std::vector<TensorInfo> outputs_;
  std::optional<Plan> plan_;
};

/// Each call has one place here, which it takes from whichever had it before.
std::array<std::unique_ptr<BoundCall>, 251> recentCalls;

size_t placeOf(const EagerCall& call) {
  size_t hash = call.row;
  for (const Tensor* input : call.inputs) hash = hash * 31 + (input ? input->size() : 0);
  for (const double number : call.attributes) {
    hash = hash * 31 + static_cast<size_t>(std::bit_cast<uint64_t>(number) >> 32U);
  }
  return hash % recentCalls.size();
}

}  // namespace

void runEagerly(const EagerCall& call, std::vector<Tensor>& results) {
  std::unique_ptr<BoundCall>& place = recentCalls[placeOf(call)];
  // It is out of its place while it runs, so that a failure frees all that it holds.
  std::unique_ptr<BoundCall> bound;
  if (place && place->serves(call)) {
    bound = std::move(place);
    bound->runAgain(call, results);
  } else {
    bound = std::make_unique<BoundCall>(call);
    bound->runFirst(results);
    if (!bound->isWorthKeeping()) return;
  }
  place = std::move(bound);
}

}  // namespace lanewise
