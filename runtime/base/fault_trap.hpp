// Lets a thread survive a fault in a task's kernel. Ferry's signal handler does the jump.
#pragma once

#include <csetjmp>
#include <optional>
#include <utility>

#include "mapping/address.hpp"
#include "runtime/base/signal_stack.hpp"

namespace ferry {

struct Fault {
  int signal;
  HostAddress address;
};

struct FaultTrap {
  sigjmp_buf place;
  volatile int signal = 0;
  volatile HostAddress address = 0;
};

inline constinit thread_local FaultTrap* fault_trap = nullptr;

/// After a fault, the frames of `body` are abandoned, and nothing in them is destroyed.
template <class Body>
std::optional<Fault> trap_faults(Body body) {
  ensure_signal_stack();
  FaultTrap trap;
  fault_trap = &trap;
  if (sigsetjmp(trap.place, 0) == 0) body();  // NOLINT(bugprone-unsafe-functions)
  fault_trap = nullptr;
  if (trap.signal == 0) return {};
  return Fault{trap.signal, trap.address};
}

}  // namespace ferry
