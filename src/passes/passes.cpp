#include "passes/passes.h"

#include "graph/verify.h"

namespace lanewise::passes {

void prepareGraph(Graph& graph, bool optimize) {
  graph.removeDeadCode();
  if (optimize) {
    for (const auto pass :
         {foldConstants, simplifyArithmetic, fuseActivations, fuseLayerNorm, fuseAttention,
          sinkTransposes, foldPadding, foldScales, deduplicateConstants, fuseChains}) {
      pass(graph);
    }
  }
  packWeights(graph);
  verify(graph);
}

}  // namespace lanewise::passes
