#pragma once

#include "graph/plan.h"

// Casts between strings and real numbers, from a plan's first input to its output.
namespace lanewise::ops {

/// A float gets the fewest digits that read back as it, or is `NaN`, `INF` or `-INF`.
void planFormatting(Planner& plan);

/// Reads plain or scientific notation, and the three words in any case. Other text is an error.
void planParsing(Planner& plan);

}  // namespace lanewise::ops
