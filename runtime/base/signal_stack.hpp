// A thread that has overflowed its stack can handle the fault only on another one.
#pragma once

namespace ferry {

inline constinit thread_local bool has_signal_stack = false;

/// It lasts as long as the thread. One that the program has set up stays.
[[gnu::cold]] void make_signal_stack();

/// For a thread that is about to run a kernel.
inline void ensure_signal_stack() {
  if (!has_signal_stack) make_signal_stack();
}

}  // namespace ferry
