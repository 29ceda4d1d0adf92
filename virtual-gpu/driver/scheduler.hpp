// Decides when queued work runs, and on which thread.
//
// Work starts late, so that a missing wait gives a wrong answer: when a thread waits for it, which
// then does the work itself, or else a moment later on the scheduler's own threads. Those also take
// a share of long kernels. While a kernel runs, every other line that can go on gets turns too.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <vector>

#include "virtual-gpu/driver/line.hpp"

namespace virtual_gpu::driver {

using Lock = std::unique_lock<std::mutex>;

/// Guarded by the mutex that it is given, which it lets go while work runs. Its threads are never
/// joined, so it must not be destroyed.
class Scheduler {
 public:
  /// With a seed, one slice runs at a time, and the seed decides which.
  Scheduler(std::mutex& mutex, std::optional<std::uint64_t> seed);

  [[nodiscard]] std::unique_ptr<machine::Grid> make_grid(machine::Launch launch);
  Mark enqueue(Line& line, Work work);
  /// Throws Failure if the driver shuts down first.
  void wait(Lock& lock, const Mark& mark);
  /// Does one slice towards the mark, if there is one to do.
  void nudge(Lock& lock, const Mark& mark);
  void stop();

  [[nodiscard]] static bool is_in_callback();

 private:
  /// Null if nothing can be done for the mark just now.
  std::shared_ptr<Line> line_for(const Mark& mark);
  template <class Test>
  std::shared_ptr<Line> choose_line(Test is_eligible);
  [[nodiscard]] bool can_run(const Line& line) const;
  void run(Lock& lock, Line& line);
  void run_kernel(Lock& lock, Line& line);
  /// Also passes the markers that this frees, in any line.
  void finish_first(Line& line);

  void start_thread(void (Scheduler::*body)());
  void work_in_background();
  void deliver_callbacks();
  [[nodiscard]] Clock::duration patience() const;

  std::mutex& mutex_;
  std::optional<std::mt19937_64> random_;
  unsigned cores_;
  /// Those that have work.
  std::vector<std::shared_ptr<Line>> lines_;
  machine::SpareBlocks spare_blocks_;
  std::uint64_t turn_ = 0;
  std::uint64_t enqueued_ = 0;

  /// For waiting threads and the thread of the callbacks.
  std::condition_variable progress_;
  /// For background threads. One of them watches the clock, and wakes the others.
  std::condition_variable more_work_;
  unsigned background_threads_ = 0;
  unsigned idle_threads_ = 0;
  bool is_watched_ = false;
  bool has_callback_thread_ = false;
  unsigned pending_callbacks_ = 0;
  unsigned waiters_ = 0;
  unsigned running_ = 0;
  bool is_stopped_ = false;
};

}  // namespace virtual_gpu::driver
