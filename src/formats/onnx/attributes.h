#pragma once

#include "formats/onnx/node_context.h"
#include "ops/window.h"

// Attributes that several families of operators read.
namespace lanewise::onnx {

using ops::Term;
using Integers = NodeContext::Integers;

// These lists are empty where the attribute is absent.
Integers integersOf(const NodeContext& node, std::string_view name);
std::span<const float> floatsOf(const NodeContext& node, std::string_view name);
std::span<const std::string> stringsOf(const NodeContext& node, std::string_view name);

/// The first of the attributes that is present, of whichever type. A single value is a list of one.
std::optional<Tensor> tensorOf(const NodeContext& node,
                               std::initializer_list<std::string_view> names);
/// The same as a constant, which must be there and be a list.
Term constantOf(const NodeContext& node, std::initializer_list<std::string_view> names);

/// An error unless it is from 1 to the size limit.
int64_t countOf(const NodeContext& node, std::string_view name,
                std::optional<int64_t> fallback = {});

DType dtypeOf(const NodeContext& node, std::string_view name, DType fallback);

ops::WindowAttributes windowOf(const NodeContext& node);

/// Applies the `activation` that ONNX Runtime has fused into a node.
Term fusedActivation(const NodeContext& node, Term x, std::span<const float> parameters);

/// Refuses an optional input that would change the result in a way that we lack.
void refuseInput(const NodeContext& node, size_t index, std::string_view name);

}  // namespace lanewise::onnx
