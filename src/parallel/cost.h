#pragma once

#include <cstddef>

namespace lanewise::parallel {

/// How long a job takes on one thread, as learned by running it. It decides who runs the units,
/// and so can never change a result.
class Cost {
 public:
  bool isWorthSharing() const;
  /// The fewest units that are worth taking at a time.
  size_t grain(size_t units) const;
  void record(double microseconds);

 private:
  /// Negative until the first run.
  float microseconds_ = -1;
};

}  // namespace lanewise::parallel
