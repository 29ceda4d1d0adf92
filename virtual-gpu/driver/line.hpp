// The queued work of a stream. Guarded by the driver's mutex.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "virtual-gpu/driver/failure.hpp"
#include "virtual-gpu/machine/grid.hpp"

namespace virtual_gpu::driver {

using Clock = std::chrono::steady_clock;

/// A context's first fault. After it, the context's work is skipped and all its calls fail.
using SharedFault = std::shared_ptr<std::optional<Failure>>;

struct Line;

/// A place in a line. With no line, it has been reached.
struct Mark {
  std::shared_ptr<Line> line{};
  std::uint64_t position = 0;

  [[nodiscard]] bool is_reached() const;
};

/// At most one of a kernel, an action and a callback. With none it is a marker, which takes no
/// time.
struct Work {
  std::vector<Mark> after{};
  std::unique_ptr<machine::Grid> kernel{};
  /// Runs without the lock. A Failure that it throws is a fault.
  std::function<void()> action{};
  /// The program's own code. It gets the context's status.
  std::function<void(CUresult)> callback{};
  /// Gets the time at which the work is done.
  std::shared_ptr<Clock::time_point> done_at{};
  Clock::time_point queued_at{};

  [[nodiscard]] bool is_marker() const { return !kernel && !action && !callback; }
};

struct Line : std::enable_shared_from_this<Line> {
  explicit Line(SharedFault context_fault) : fault(std::move(context_fault)) {}

  [[nodiscard]] Mark end() { return {shared_from_this(), done + queue.size()}; }

  SharedFault fault;
  std::deque<Work> queue;
  std::uint64_t done = 0;
  /// A thread is in the first work's action or callback.
  bool is_busy = false;
};

inline bool Mark::is_reached() const { return !line || line->done >= position; }

}  // namespace virtual_gpu::driver
