#pragma once

#include <cstddef>
#include <functional>

#include "base/size.h"
#include "parallel/cost.h"

// The realm's one pool. The thread that asks for work takes part in it, and its helpers are
// threads that `bindings` lends. A helper that is late or asleep holds nothing up: its share goes
// to the others.
namespace lanewise::parallel {

inline constexpr size_t kMaxThreads = 32;

/// Independent units of work.
struct Job {
  size_t units;
  /// What each thread needs for itself.
  size_t workspaceBytes;
  /// The caller's. Helpers keep their own.
  std::byte* workspace;
  std::function<void(Range units, std::byte* workspace)> run;
};

/// Whether a job may use other threads. Inside a shared job it may not.
bool hasIdleHelpers();
/// Whether they are still spinning after the last job.
bool helpersAreAwake();

/// Whether this run of a job may skip `run`, which would neither share it nor learn from it.
bool mayRunPlainly(size_t units, const Cost& cost);

/// Runs each unit of any other job once. If some throw, throws what the first of them in order did.
void run(const Job& job, Cost& cost);

/// Uses the caller and the helpers numbered below `threads`. The others sleep.
void resize(size_t threads);

/// Makes this thread a helper for good. Helpers are numbered from 1.
[[noreturn]] void serve(size_t helper);

/// For a helper that `serve` has thrown off with a trap: fails its job, which would wait forever.
void abandonJob(size_t helper);

}  // namespace lanewise::parallel
