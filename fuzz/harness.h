#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "formats/identify.h"
#include "graph/module.h"

// What the fuzz targets share.
namespace lanewise::fuzz {

using Bytes = std::span<const uint8_t>;

/// Tells the format as a load does, but without an error for other files.
Format formatOf(Bytes file);

/// Returns whether `action` succeeded. Any failure but one that users get as a typed error aborts.
bool attempt(const std::function<void()>& action);

/// Nothing if the model is refused. Any file of weights that it names is the model's file again.
std::optional<Module> tryToLoad(Bytes file, bool optimize);

/// While it lives, large allocations fail as they do in a full heap. A valid model may ask for any
/// amount of work, and this keeps a run short.
class SmallHeap {
 public:
  SmallHeap();
  SmallHeap(const SmallHeap&) = delete;
  ~SmallHeap();
};

}  // namespace lanewise::fuzz
