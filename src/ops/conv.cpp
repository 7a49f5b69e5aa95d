#include "ops/conv.h"

#include "ops/checks.h"
#include "ops/conv_plan.h"

namespace lanewise::ops {

using kernels::Panels;

void checkGroups(int64_t groups, Dim count) {
  // Any number divides zero, and packing would walk every one of those groups.
  const int64_t most = count.isNumber() ? std::max<int64_t>(count.number(), 1) : kMaxSize;
  if (groups < 1 || groups > most || (count.isNumber() && count.number() % groups != 0)) {
    fail(ErrorCode::ShapeMismatch, "cannot divide ", count, " channels into ", groups, " groups");
  }
}

DType Conv::inferType(Inputs inputs) const {
  return requireFloat32Kernel(commonUnpackedType(inputs));
}

Dims Conv::inferResult(Inputs inputs) const {
  const Dims& weights = weightDims(inputs);
  Dims result = slideOver(window, inputs[0].dims, spatialDims(weights));
  checkGroups(groups, weights[0]);
  if (const Dim expected = weights.back() * groups; result.back().conflictsWith(expected)) {
    fail(ErrorCode::ShapeMismatch, "the weights take ", expected, " channels, but the input has ",
         result.back());
  }
  result.back() = weights[0];
  return result;
}

WeightLayout Conv::chooseLayout(Inputs inputs) const {
  const Shape weights = inputs[1].shape();
  const size_t filters = weights[0];
  const size_t depth = elementCount(std::span(weights).subspan(1));
  if (weights.back() == 1 && (groups > 1 || filters == 1)) {
    return {.panels = {depth, filters, Panels::kDepthwiseWidth}, .transposed = true};
  }
  const size_t channels = weights.back();
  if (groups == 1 && filters < Panels::kLanes && channels >= Panels::kLanes && depth > channels) {
    return {.matrices = filters, .panels = {depth / channels, channels, Panels::kDepthwiseWidth}};
  }
  return {
      .matrices = toSize(groups), .panels = {depth, filters / toSize(groups)}, .transposed = true};
}

void Conv::prepare(Planner& plan) const {
  using enum EpiloguePlan::Use;
  const Shape image = plan.inputs[0].shape();
  const Shape result = toShape(inferResult(plan.inputs));
  const kernels::Window bound =
      bindWindow(window, image, result, spatialDims(weightDims(plan.inputs)));
  const WeightLayout chosen = layout(plan.inputs);
  const auto bindWith = [&](EpiloguePlan::Use use) {
    return BoundConv{bound,  image.back(),        plan.inputAs(0, DType::Float32),
                     chosen, packedWeights(plan), EpiloguePlan(plan, *this, use)};
  };
  plan.countMultiplyAdds(elementCount(result), bound.taps() * image.back() / toSize(groups));

  if (chosen.panels.width == Panels::kDepthwiseWidth) {
    if (chosen.transposed) return planDepthwise(plan, bindWith(FinishAndApply));
    return planFewFilters(plan, bindWith(Apply));
  }
  if (groups == 1 && winogradPays(bound, image.back(), result.back())) {
    return planWinograd(plan, bindWith(FinishAndApply));
  }
  planProducts(plan, bindWith(AddFinishAndApply));
}

}  // namespace lanewise::ops
