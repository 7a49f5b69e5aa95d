#pragma once

#include <cstddef>
#include <cstdint>

// A host that does the worst that it is allowed to. Tests set what that is.
namespace lanewise::hostile {

/// What becomes of the sum of two products on its way into a sum of four.
enum class Pairs : uint8_t { Exact, Saturated, Wrapped };

/// How the relaxed dot products treat a second operand past 127.
struct Dots {
  bool readsSigned = true;
  Pairs pairs = Pairs::Exact;
};

struct Heap {
  /// Fills new and freed blocks. This one reads as NaN in floats, and as -1 in integers.
  uint8_t poison = 0xff;
  /// As they were asked for.
  size_t bytesInUse = 0;
  /// Counts the requests, refused ones too.
  size_t requests = 0;
  /// The requests with these numbers are refused, up to and without the second.
  size_t refuseFrom = 0;
  size_t refuseTo = 0;
};

extern Dots dots;
extern Heap heap;

}  // namespace lanewise::hostile
