#pragma once

#include "kernels/window.h"
#include "ops/weights.h"

// The ways to compute a convolution.
namespace lanewise::ops {

/// What each of them starts from.
struct BoundConv {
  kernels::Window window;
  size_t channels;
  Slot image;
  WeightLayout layout;
  Slot weights;
  EpiloguePlan epilogue;
};

/// A matrix product for each group, whose rows are patches gathered one block at a time.
void planProducts(Planner& plan, const BoundConv& conv);
/// The stage of those products, with the output pixels first cut into `parts` equal runs.
Stage productStage(Planner& plan, const BoundConv& conv, size_t parts);

/// For weights in which each channel sees only itself.
void planDepthwise(Planner& plan, BoundConv conv);

/// For too few filters to fill a vector: each is a depthwise convolution, summed over the channels.
void planFewFilters(Planner& plan, const BoundConv& conv);

/// Whether Winograd's method applies, and does less work.
bool winogradPays(const kernels::Window& window, size_t channels, size_t filters);
void planWinograd(Planner& plan, const BoundConv& conv);

}  // namespace lanewise::ops
