// What the checker knows of each thread. The hooks read it on every access, so it is plain data.
#pragma once

#include <array>

#include "runtime/check/shadow/shadow.hpp"
#include "runtime/check/shadow/work_order.hpp"

namespace ferry::check {

/// A flag in each byte of a word.
constexpr std::uint64_t spread(Flags flags) { return 0x0101010101010101U * flags; }

struct Thread {
  // An access needs no closer look if its flags, under the mask, equal `expected`.
  std::uint64_t read_mask =
      spread(flag::device | flag::stale | flag::unwritten | flag::queued_write);
  std::uint64_t write_mask =
      spread(flag::device | flag::stale | flag::unwritten | flag::shared | flag::queued);
  std::uint64_t expected = 0;
  bool in_kernel = false;
  /// It has launched the kernel, and may be running it itself.
  bool is_launching = false;
  /// The checker's own code is running, and its allocations are not the program's.
  bool in_checker = false;
  /// It is in a call whose accesses are accounted for, those of the program's callbacks included.
  bool in_library = false;
  /// The queued work that the thread is doing; 0 if that is synchronous, or the host's.
  WorkId work = 0;
  /// In a kernel: the stack that its frames can take, on this thread and on the one that launched
  /// it.
  HostRange own_frames{};
  HostRange launchers_frames{};

  /// How many instrumented functions are under way.
  std::uint32_t depth = 0;
  /// The depth of the innermost one that the OpenMP runtime has called; 0 if none.
  std::uint32_t task_depth = 0;
  /// The lowest address in the thread's stack that may have flags.
  HostAddress lowest_marked = ~HostAddress{0};

  [[nodiscard]] bool is_in_kernels_frames(HostAddress address) const {
    return address - own_frames.begin < own_frames.size ||
           address - launchers_frames.begin < launchers_frames.size;
  }

  void enter_kernel(WorkId queued, HostRange own, HostRange launchers) {
    in_kernel = true;
    work = queued;
    own_frames = own;
    launchers_frames = launchers;
    // Queued work must note every access, so nothing can match.
    expected = spread(queued == 0 ? flag::device : flag::mapped);
  }
  void leave_kernel() {
    in_kernel = false;
    own_frames = launchers_frames = {};
    work = 0;
    expected = 0;
  }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it is constinit.
[[gnu::visibility("hidden")]] inline constinit thread_local Thread thread;

/// Marks a scope as the checker's own.
class InChecker {
 public:
  InChecker() : outer_(thread.in_checker) { thread.in_checker = true; }
  InChecker(const InChecker&) = delete;
  InChecker& operator=(const InChecker&) = delete;
  ~InChecker() { thread.in_checker = outer_; }

 private:
  bool outer_;
};

}  // namespace ferry::check
