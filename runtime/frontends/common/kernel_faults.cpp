#include "runtime/frontends/common/kernel_faults.hpp"

#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "runtime/base/fault_trap.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/source/fatal.hpp"
#include "runtime/source/stack_frames.hpp"

namespace ferry {
namespace {

std::array<struct sigaction, NSIG> earlier_handlers;

/// The access lies in the innermost frame, and that reaches beyond the stack.
bool is_overflow(HostAddress address, const ucontext_t& context) {
  constexpr HostAddress slack = HostAddress{64} << 10U;
  const auto stack_pointer = static_cast<HostAddress>(context.uc_mcontext.gregs[REG_RSP]);
  return address + slack >= stack_pointer && address < own_stack().begin + slack;
}

/// None of this is safe in a handler, but the process is lost anyway, and the alarm ends a hang.
void report(int signal, const siginfo_t& info, const ucontext_t& context) {
  constexpr unsigned patience_seconds = 60;
  const unsigned earlier_alarm = alarm(patience_seconds);
  constexpr std::size_t most_frames = 256;
  std::vector<HostAddress> running;
  for (const StackFrame& frame : programs_frames(most_frames)) running.push_back(frame.function);
  std::vector<std::string> details;
  for (int number = 0; number < platform().device_count(); ++number) {
    Device* device = platform().open_device(number);
    if (device != nullptr)
      std::ranges::copy(device->listings().suspects(running), std::back_inserter(details));
  }
  std::string message = strsignal(signal);
  if (signal == SIGSEGV || signal == SIGBUS)
    message += text(" at the address {:#x}", host_address(info.si_addr));
  if (signal == SIGSEGV && is_overflow(host_address(info.si_addr), context)) {
    message =
        text("stack overflow: its thread has {}; raise {}, or keep large arrays elsewhere",
             size_text(own_stack().size), gettid() == getpid() ? "`ulimit -s`" : "OMP_STACKSIZE");
  } else if (signal == SIGSEGV && platform().settings().oversubscribe) {
    details.emplace_back(
        "if it followed a device pointer that is not attached, the data may have been evicted; "
        "name it in the construct, or pin it with ferry_advise");
  }
  // A site is the address after an instruction's start.
  const Site instruction{static_cast<HostAddress>(context.uc_mcontext.gregs[REG_RIP]) + 1};
  print_error({"fault in a kernel", instruction}, message, details);
  close_observers();
  alarm(earlier_alarm);
}

void handle(int signal, siginfo_t* info, void* context) {
  const struct sigaction& earlier = earlier_handlers.at(static_cast<std::size_t>(signal));
  const bool has_handler = earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN;
  const bool was_sent = info->si_code <= 0;
  if (FaultTrap* trap = fault_trap; !was_sent && trap != nullptr) {
    trap->signal = signal;
    trap->address = host_address(info->si_addr);
    pthread_sigmask(SIG_SETMASK, &static_cast<const ucontext_t*>(context)->uc_sigmask, nullptr);
    siglongjmp(trap->place, 1);  // NOLINT(bugprone-unsafe-functions)
  }
  if (!was_sent && is_in_kernel()) {
    // Other threads of the kernel usually run into the same fault.
    static std::once_flag reported;
    std::call_once(reported, report, signal, *info, *static_cast<const ucontext_t*>(context));
    if (!has_handler) {
      static_cast<void>(std::fflush(nullptr));
      std::_Exit(1);
    }
  }
  if (!has_handler || (static_cast<unsigned>(earlier.sa_flags) & SA_RESETHAND) != 0) {
    // The instruction faults again on return, and finds things as they were without Ferry.
    sigaction(signal, &earlier, nullptr);
    if (was_sent) static_cast<void>(raise(signal));
  } else if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(signal, info, context);
  } else {
    earlier.sa_handler(signal);
  }
}

}  // namespace

void report_kernel_faults() {
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
    struct sigaction& earlier = earlier_handlers.at(static_cast<std::size_t>(signal));
    sigaction(signal, nullptr, &earlier);
    struct sigaction own = earlier;
    own.sa_sigaction = handle;
    own.sa_flags = SA_SIGINFO | SA_ONSTACK | (earlier.sa_flags & (SA_NODEFER | SA_RESTART));
    sigaction(signal, &own, nullptr);
  }
}

}  // namespace ferry
