#include "runtime/frontends/common/signal_exit.hpp"

#include <unistd.h>
#include <unwind.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <string_view>

#include "runtime/frontends/common/glibc_function.hpp"
#include "runtime/source/site.hpp"

namespace ferry::signal_exit {
namespace {

// Written before `has_begun`. Only the exiting thread uses the last two.
int exit_status = 0;
pid_t exiting_thread = 0;
const void* interrupted_call = nullptr;
std::optional<timer_t> timer;
std::int64_t busy_nanoseconds = 0;

bool has_interrupted_ferry() {
  struct Walk {
    bool is_past_signal = false;
    bool found_ferry = false;
  } walk;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        auto& [is_past_signal, found_ferry] = *static_cast<Walk*>(data);
        int was_interrupted = 0;
        const HostAddress address = _Unwind_GetIPInfo(context, &was_interrupted);
        is_past_signal |= was_interrupted != 0;
        found_ferry = is_past_signal && is_ferrys_code(address);
        return found_ferry ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &walk);
  // The walk ends early at code that has no unwinding entry.
  return walk.found_ferry || (walk.is_past_signal && InEntryPoint::current() != nullptr);
}

void set_timer() {
  timespec busy{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &busy);
  busy_nanoseconds = (busy.tv_sec * 1'000'000'000) + busy.tv_nsec;
  const itimerspec once{.it_interval = {}, .it_value = {1, 0}};
  if (timer) timer_settime(*timer, 0, &once, nullptr);
}

void on_timer(int /*signal*/) {
  if (InEntryPoint::current() == interrupted_call) return;
  const std::int64_t before = busy_nanoseconds;
  set_timer();
  if (busy_nanoseconds - before > 1'000'000) return;
  constexpr std::string_view message =
      "ferry: warning: the exit was cut short: a signal handler called exit() during a device "
      "construct, and a later one waited for that; set a flag in the handler instead\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  static_cast<void>(std::fflush(nullptr));
  std::_Exit(exit_status);
}

/// Not a thread, which could not start if the handler has interrupted malloc.
void make_timer() {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGRTMAX - 1;
  event._sigev_un._tid = exiting_thread;
  struct sigaction action{};
  action.sa_handler = on_timer;
  action.sa_flags = SA_RESTART;
  sigaction(event.sigev_signo, &action, nullptr);
  sigaddset(&action.sa_mask, event.sigev_signo);
  pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, nullptr);
  if (timer_t made{}; timer_create(CLOCK_MONOTONIC, &event, &made) == 0) timer = made;
}

void note_exit(int status) {
  if (has_begun.load() || !has_interrupted_ferry()) return;
  exit_status = status;
  exiting_thread = gettid();
  interrupted_call = InEntryPoint::current();
  has_begun.store(true);
}

}  // namespace

int status() { return exit_status; }

void limit_waiting() {
  if (gettid() != exiting_thread) return;
  if (!timer) make_timer();
  set_timer();
}

}  // namespace ferry::signal_exit

extern "C" void exit(int status) noexcept {
  ferry::signal_exit::note_exit(status);
  ferry::glibc_function<void(int)>("exit")(status);
  std::_Exit(status);
}
