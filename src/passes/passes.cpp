#include "passes/passes.h"

#include "graph/dynamic.h"
#include "graph/verify.h"
#include "passes/quantization.h"

namespace lanewise::passes {
namespace {

/// Adds the graph to `all`, with those of its subgraphs that can run.
void rewriteWithSubgraphs(Graph& graph, bool optimize, std::vector<Graph*>& all) {
  graph.removeDeadCode();
  if (optimize) {
    for (const auto pass :
         {foldAllButQuantizedWeights, widenHalves, simplifyArithmetic, fuseActivations,
          fuseLayerNorm, fuseAttention, sinkTransposes, sinkDequantize, fuseIntegerProducts,
          fuseIntegerPointwise, keepMatricesPacked, foldConstants, foldPadding, foldScales,
          deduplicateConstants, fuseChains}) {
      pass(graph);
    }
  }
  all.push_back(&graph);
  for (const Node& node : graph.nodes()) {
    const auto* op = node.as<DynamicOperator>();
    if (!op) continue;
    for (const auto& subgraph : op->subgraphs) {
      subgraph->attempt([&] { rewriteWithSubgraphs(subgraph->graph, optimize, all); });
    }
  }
}

}  // namespace

void prepareModule(Module& module, bool optimize) {
  std::vector<Graph*> graphs;
  for (Signature& signature : module.signatures)
    rewriteWithSubgraphs(signature.graph, optimize, graphs);
  for (const WeightUsers& users : groupByWeights(graphs)) {
    packWeights(users);
    packIntegerWeights(users);
  }
  for (const Graph* graph : graphs) verify(*graph);
}

}  // namespace lanewise::passes
