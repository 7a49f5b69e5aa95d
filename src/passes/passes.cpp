#include "passes/passes.h"

#include "graph/verify.h"
#include "passes/quantization.h"

namespace lanewise::passes {

void prepareGraph(Graph& graph, bool optimize) {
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
  packWeights(graph);
  packIntegerWeights(graph);
  verify(graph);
}

}  // namespace lanewise::passes
