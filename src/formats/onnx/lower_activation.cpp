#include "formats/onnx/attributes.h"
#include "formats/onnx/lowerings.h"

namespace lanewise::onnx {
namespace {

using enum Function;

/// A formula of several steps, which rounds to the input's dtype only once.
template <Term (*Formula)(const NodeContext&, Term)>
Lowered formula(const NodeContext& node) {
  return Formula(node, node[0].widened()).cast(node[0].dtype());
}

Term celu(const NodeContext& node, Term x) {
  const double alpha = node.real("alpha", 1);
  return x.apply(Relu) + ((x / alpha).apply(Expm1) * alpha).min(0);
}

Term selu(const NodeContext& node, Term x) {
  const bool isFirst = node.opset < 6;
  return x.apply(Elu, node.real("alpha", isFirst ? 1.6732F : 1.67326319F)) *
         node.real("gamma", isFirst ? 1.0507F : 1.05070102F);
}

Term mish(const NodeContext& /*node*/, Term x) { return x.apply(Softplus).apply(Tanh) * x; }

Term softsign(const NodeContext& /*node*/, Term x) { return x / (x.apply(Abs) + 1); }

Term shrink(const NodeContext& node, Term x) {
  const double bias = node.real("bias", 0);
  const double threshold = node.real("lambd", 0.5);
  return (x < -threshold).select(x + bias, (x > threshold).select(x - bias, 0));
}

Term thresholdedRelu(const NodeContext& node, Term x) {
  return (x > node.real("alpha", 1)).select(x, 0);
}

Term gatedBySigmoid(Term x, double alpha) {
  return alpha == 1 ? x.apply(Silu) : (x * alpha).apply(Sigmoid) * x;
}

Term swish(const NodeContext& node, Term x) { return gatedBySigmoid(x, node.real("alpha", 1)); }

Term quickGelu(const NodeContext& node, Term x) {
  return gatedBySigmoid(x, node.real("alpha", 1.702F));
}

template <Function F>
Term afterBias(const NodeContext& node, Term x) {
  return x.plus(node.optionalInput(1)).apply(F);
}

Term biasSplitGelu(const NodeContext& node, Term x) {
  const std::vector<Term> halves = x.plus(node[1]).split(-1, 2);
  return halves[1].apply(Gelu) * halves[0];
}

Lowered lowerPRelu(const NodeContext& node) {
  Value* slope = node.input(1);
  if (node.opset < 7 && node.rankOf(1) == 1) slope = node.alongChannels(slope, node.rankOf(0));
  return node.combine(PRelu, node.input(0), slope);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"Celu", formula<celu>},
    {"Elu",
     [](const NodeContext& node) -> Lowered { return node[0].apply(Elu, node.real("alpha", 1)); }},
    {"Gelu",
     [](const NodeContext& node) -> Lowered {
       return node[0].apply(node.choice<bool>("approximate", {"none", "tanh"}) ? GeluTanh : Gelu);
     }},
    {"HardSigmoid",
     [](const NodeContext& node) -> Lowered {
       return node[0].apply(HardSigmoid, node.real("alpha", 0.2F), node.real("beta", 0.5));
     }},
    {"HardSwish", unary<HardSwish>},
    {"LeakyRelu",
     [](const NodeContext& node) -> Lowered {
       return node[0].apply(LeakyRelu, node.real("alpha", 0.01F));
     }},
    {"Mish", formula<mish>},
    {"PRelu", lowerPRelu},
    {"Relu", unary<Relu>},
    {"Selu", formula<selu>},
    {"Shrink", formula<shrink>},
    {"Sigmoid", unary<Sigmoid>},
    {"Softplus", unary<Softplus>},
    {"Softsign", formula<softsign>},
    {"Swish", formula<swish>},
    {"ThresholdedRelu", formula<thresholdedRelu>},
    {"com.microsoft.BiasGelu", formula<afterBias<Gelu>>},
    {"com.microsoft.BiasSplitGelu", formula<biasSplitGelu>},
    {"com.microsoft.FastGelu", formula<afterBias<GeluTanh>>},
    {"com.microsoft.Gelu", unary<Gelu>},
    {"com.microsoft.QuickGelu", formula<quickGelu>},
});

}  // namespace

std::span<const Lowering> activationLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
