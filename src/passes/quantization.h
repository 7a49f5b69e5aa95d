#pragma once

#include "graph/graph.h"
#include "passes/weight_users.h"

// Importers say a quantised operator as Dequantize, a float operator and Quantize, which is right
// as it stands. These passes find such patterns and compute them on the integers, to within one
// step of the result.
namespace lanewise::passes {

/// `foldConstants`, short of turning small integers into floats.
void foldAllButQuantizedWeights(Graph& graph);

/// Moves a Dequantize past whatever only moves or picks elements, which then works on integers.
void sinkDequantize(Graph& graph);

/// Makes integer products of matrix products, convolutions and averages, each with the scaling,
/// bias, clamp and rounding that follow it.
void fuseIntegerProducts(Graph& graph);

/// Makes a table of each function of one 8-bit tensor, and adds and multiplies pairs of them.
void fuseIntegerPointwise(Graph& graph);

/// Multiplies floats by a large quantised matrix without ever holding it as floats.
void keepMatricesPacked(Graph& graph);

/// Packs the constant weights of integer products, once however many nodes share them.
void packIntegerWeights(const WeightUsers& users);

}  // namespace lanewise::passes
