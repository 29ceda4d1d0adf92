#include "runtime/base/signal_stack.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <csignal>
#include <cstddef>

namespace ferry {
namespace {

/// The report reads debug information, and then the program's own handler runs there too.
constexpr std::size_t signal_stack_bytes = std::size_t{1} << 20U;

void free_signal_stack(void* memory) {
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if (stack.ss_sp == memory) {
    stack.ss_flags = SS_DISABLE;
    if (sigaltstack(&stack, nullptr) != 0) return;
  }
  munmap(memory, signal_stack_bytes);
}

}  // namespace

void make_signal_stack() {
  has_signal_stack = true;
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || stack.ss_flags != SS_DISABLE) return;
  void* memory = mmap(nullptr, signal_stack_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) return;
  // Not a thread-local object, whose destructor is registered under the dynamic loader's lock.
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, free_signal_stack);
    return made;
  }();
  pthread_setspecific(key, memory);
  stack = {.ss_sp = memory, .ss_flags = 0, .ss_size = signal_stack_bytes};
  sigaltstack(&stack, nullptr);
}

}  // namespace ferry
