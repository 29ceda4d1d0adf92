// What listens to events: the log, the profile, the trace, NVTX, the checker and the tools of a
// call.
#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/events/event.hpp"

namespace ferry {

/// Called from any thread, never under a device's mutex.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  /// `device` reads like "cuda:0".
  virtual void observe(std::string_view device, const Event& event) = 0;
  /// Each includes those before it. Timing costs a few calls to the device for each operation.
  enum class Detail : std::uint8_t { totals, operations, calls, contexts, timing };
  [[nodiscard]] virtual Detail detail() const { return Detail::operations; }
  /// The program is exiting, and its queued work is done. This does not come after a fatal error.
  virtual void finish() {}
  /// The process is ending, for whatever reason, and the program's destructors have run.
  virtual void close() {}
  /// In a forked child, while it has one thread.
  virtual void after_fork() {}
};

/// Set by a frontend for the length of one call, to see the events of that call alone.
inline constinit thread_local Observer* call_observer = nullptr;
/// That of this thread's call, from its CallBegan to its CallEnded.
inline constinit thread_local CallContext call_context{};

}  // namespace ferry
