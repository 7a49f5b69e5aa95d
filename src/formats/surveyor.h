#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/error.h"
#include "graph/graph.h"

namespace lanewise {

/// Hears what a model's file declares. Nothing is lowered, so it serves a model that is refused.
struct Surveyor {
  /// For each node, in subgraphs and called functions too.
  std::function<void(const std::string& type, bool isSupported)> node;
  /// For each input and output of the default signature. The port has no value.
  std::function<void(bool isInput, const Port& port, std::optional<DType> dtype)> port;
};

/// Nothing if `read` refuses the type.
std::optional<DType> dtypeIfSupported(const auto& read) {
  try {
    return read();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace lanewise
