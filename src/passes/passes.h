#pragma once

#include <cstddef>

#include "graph/module.h"
#include "passes/weight_users.h"

// Rewrites that make a graph faster and leave its results as they were, up to rounding.
namespace lanewise::passes {

/// Runs the passes below on every graph, in the order that lets each feed the next. Without
/// `optimize`, it only drops dead code and packs weights.
void prepareModule(Module& module, bool optimize);

/// Computes the nodes whose inputs are all constant.
void foldConstants(Graph& graph);

/// Computes float16 regions in float32, with casts only at their edges.
void widenHalves(Graph& graph);

/// Merges constants that agree in dtype, shape, annotations and bits, in linear time.
void deduplicateConstants(Graph& graph);

/// Turns binary functions of a constant into the unary ones that later passes look for.
void simplifyArithmetic(Graph& graph);

/// Recognises GELU, SiLU and hard-swish where exporters have spelt them out.
void fuseActivations(Graph& graph);

/// Recognises a layer norm where exporters have spelt it out.
void fuseLayerNorm(Graph& graph);

/// Recognises attention, and takes in the transposes around it.
void fuseAttention(Graph& graph);

/// Moves transposes towards the outputs until they cancel. Importers put a pair around each
/// channels-first convolution, so this leaves whole networks channels-last.
void sinkTransposes(Graph& graph);

/// Folds zero padding into the convolution after it.
void foldPadding(Graph& graph);

/// Folds constant scales and shifts, such as a batch norm, into the weights and bias before them.
void foldScales(Graph& graph);

/// Makes each run of elementwise nodes one chain, as an epilogue where the node before takes one.
void fuseChains(Graph& graph);

/// Packs constant weights for their kernels, once however many nodes share them.
void packWeights(const WeightUsers& users);

/// How many weights `packWeights` has packed in this instance.
size_t packedWeightCount();

}  // namespace lanewise::passes
