// exit() from a signal handler that has interrupted one of Ferry's calls. That call never resumes,
// and keeps whatever locks it has. So Ferry does none of its own work at exit that needs them, and
// a directive in one of the program's exit handlers is given up if it gets stuck.
//
// Ferry stands in front of glibc's exit, since those handlers may run before its own.
#pragma once

#include <atomic>

namespace ferry::signal_exit {

inline constinit std::atomic<bool> has_begun{false};

/// What exit was given.
int status();

/// Once it has begun: if the exiting thread now sleeps in a call of Ferry's for a second, the
/// process ends there, with that status.
void limit_waiting();

}  // namespace ferry::signal_exit
