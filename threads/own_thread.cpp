#include "threads/own_thread.hpp"

#include <atomic>
#include <csignal>
#include <memory>
#include <string>
#include <system_error>
#include <utility>

namespace ferry {
namespace {

std::atomic<std::size_t> stack_bytes_taken{0};

struct Start {
  std::string name;
  std::function<void()> body;
  std::size_t stack_bytes;
};

void* run_own_thread(void* data) {
  const std::unique_ptr<Start> start(static_cast<Start*>(data));
  pthread_setname_np(pthread_self(), start->name.c_str());
  start->body();
  stack_bytes_taken -= start->stack_bytes;
  return nullptr;
}

sigset_t signals_to_block(const sigset_t& callers) {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
    sigdelset(&blocked, fault);
  // What a thread brings on itself, by a write or by using the processor under a profiler.
  for (const int caused : {SIGPIPE, SIGXFSZ, SIGPROF}) {
    if (sigismember(&callers, caused) == 0) sigdelset(&blocked, caused);
  }
  return blocked;
}

int create(pthread_t& thread, Start& start) {
  // A large frame would step over a single page, and into another thread's stack.
  constexpr std::size_t guard_bytes = std::size_t{1} << 20U;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, start.stack_bytes);
  pthread_attr_setguardsize(&attributes, guard_bytes);
  sigset_t callers;
  pthread_sigmask(SIG_SETMASK, nullptr, &callers);
  const sigset_t blocked = signals_to_block(callers);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  stack_bytes_taken += start.stack_bytes;
  const int error = pthread_create(&thread, &attributes, run_own_thread, &start);
  if (error != 0) stack_bytes_taken -= start.stack_bytes;
  pthread_sigmask(SIG_SETMASK, &callers, nullptr);
  pthread_attr_destroy(&attributes);
  return error;
}

}  // namespace

OwnThread::OwnThread(std::string_view role, Runs runs, std::function<void()> body) {
  const std::size_t stack_bytes =
      stack_bytes_for(runs, StackLimits::of_process(), stack_bytes_taken.load());
  auto* start =
      new Start{std::string(own_thread_prefix).append(role), std::move(body), stack_bytes};
  if (const int error = create(thread_, *start); error != 0) {
    const std::unique_ptr<Start> unused(start);
    throw std::system_error(error, std::system_category(),
                            "no thread for " + start->name + " with a stack of " +
                                std::to_string(stack_bytes >> 20U) +
                                " MiB (see OMP_STACKSIZE and `ulimit -s`)");
  }
}

}  // namespace ferry
