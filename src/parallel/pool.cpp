#include "parallel/pool.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <exception>
#include <span>
#include <utility>

#include "base/buffer.h"
#include "base/error.h"
#include "parallel/signal.h"

namespace lanewise::parallel {
namespace {

/// A thread's part in the current job, on a cache line of its own.
struct alignas(64) Seat {
  /// The units of its share that no one has taken. A thread starts on its own share, which tends
  /// to read what that thread wrote in the job before, and then takes from the others.
  std::atomic<size_t> next = 0;
  size_t end = 0;

  Buffer workspace;
  /// Of the pieces that failed on this thread, the first in order.
  std::exception_ptr failure;
  size_t failedAt = 0;

  /// Pieces shrink with what is left, so that there are few and the threads still end together.
  Range take(size_t grain) {
    size_t begin = next;
    size_t size = 0;
    do {
      size = std::min(std::max((end - begin) / 3, grain), end - begin);
    } while (size > 0 && !next.compare_exchange_weak(begin, begin + size));
    return {begin, begin + size};
  }

  void recordFailure(size_t unit, const std::exception_ptr& error) {
    if (failure && failedAt < unit) return;
    failure = error;
    failedAt = unit;
  }
};

class Pool {
 public:
  bool hasIdleHelpers() const { return size_.value() > 1 && !isSharing_; }
  bool helpersAreAwake() const { return !jobsPosted_.hasSleepers(); }

  void resize(size_t threads) {
    for (Seat& seat : seats_) seat.workspace = {};
    size_.add(static_cast<int32_t>(threads - size_.value()));
  }

  /// Returns the microseconds that the job would have taken the caller alone.
  double share(const Job& job, size_t grain) {
    const std::span seats(seats_.data(), size_.value());
    deal(job, seats);
    grain_ = grain;
    isSharing_ = true;
    openJob_ = &job;
    jobsPosted_.add(1);

    const double start = nowInMicroseconds();
    const size_t unitsRun = work(job, 0, job.workspace);
    const double elapsed = nowInMicroseconds() - start;

    // A helper says that it is working before it looks for the job, so none can slip in later.
    openJob_ = nullptr;
    while (const uint32_t count = working_.value()) working_.waitWhile(count);
    isSharing_ = false;
    rethrowFirstFailure(seats);
    return elapsed * job.units / std::max(unitsRun, size_t{1});
  }

  [[noreturn]] void serve(size_t helper) {
    while (true) {
      for (uint32_t size = 0; (size = size_.value()) <= helper;) size_.waitWhile(size);
      const uint32_t posted = jobsPosted_.value();
      working_.add(1);
      if (const Job* job = openJob_; job && helper < size_.value()) {
        work(*job, helper, seats_[helper].workspace.data());
      }
      working_.add(-1);
      jobsPosted_.waitWhile(posted);
    }
  }

  void abandonJob(size_t helper) {
    const Error error(ErrorCode::Internal, "a thread has trapped");
    seats_[helper].recordFailure(0, std::make_exception_ptr(error));
    working_.add(-1);
  }

 private:
  static void deal(const Job& job, std::span<Seat> seats) {
    for (size_t thread = 0; thread < seats.size(); ++thread) {
      Seat& seat = seats[thread];
      seat.next = uint64_t{job.units} * thread / seats.size();
      seat.end = uint64_t{job.units} * (thread + 1) / seats.size();
      if (thread == 0 || seat.workspace.size() >= job.workspaceBytes) continue;
      seat.workspace = {};
      seat.workspace = Buffer(job.workspaceBytes);
    }
  }

  /// Returns how many units this thread ran. It goes on after a failure, as an earlier unit may
  /// fail too.
  size_t work(const Job& job, size_t thread, std::byte* workspace) {
    const size_t threads = size_.value();
    size_t unitsRun = 0;
    for (size_t offset = 0; offset < threads; ++offset) {
      Seat& owner = seats_[(thread + offset) % threads];
      for (Range piece = owner.take(grain_); piece.size() > 0; piece = owner.take(grain_)) {
        try {
          job.run(piece, workspace);
        } catch (...) {
          seats_[thread].recordFailure(piece.begin, std::current_exception());
        }
        unitsRun += piece.size();
      }
    }
    return unitsRun;
  }

  static void rethrowFirstFailure(std::span<Seat> seats) {
    Seat& caller = seats[0];
    for (Seat& helper : seats.subspan(1)) {
      if (helper.failure) caller.recordFailure(helper.failedAt, std::exchange(helper.failure, {}));
    }
    if (caller.failure) std::rethrow_exception(std::exchange(caller.failure, {}));
  }

  std::array<Seat, kMaxThreads> seats_;
  Signal size_;
  Signal jobsPosted_;
  Signal working_;
  std::atomic<const Job*> openJob_ = nullptr;
  size_t grain_ = 1;
  bool isSharing_ = false;
};

Pool pool;

}  // namespace

bool hasIdleHelpers() { return pool.hasIdleHelpers(); }

bool helpersAreAwake() { return pool.helpersAreAwake(); }

bool mayRunPlainly(size_t units, const Cost& cost) {
  if (units == 1 || !hasIdleHelpers()) return true;
  // Short jobs would feel the clock, so few are timed. A prime seldom falls in step with a model.
  constexpr uint32_t kShortJobsPerTiming = 61;
  static uint32_t shortJobs = 0;
  return !cost.isWorthSharing() && ++shortJobs % kShortJobsPerTiming != 0;
}

void run(const Job& job, Cost& cost) {
  if (cost.isWorthSharing()) return cost.record(pool.share(job, cost.grain(job.units)));
  const double start = nowInMicroseconds();
  job.run({0, job.units}, job.workspace);
  cost.record(nowInMicroseconds() - start);
}

void resize(size_t threads) { pool.resize(threads); }

void serve(size_t helper) { pool.serve(helper); }

void abandonJob(size_t helper) { pool.abandonJob(helper); }

}  // namespace lanewise::parallel
