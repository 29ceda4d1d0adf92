// The first calls come before any constructor of Ferry's, from allocators and sanitizers as they
// start. So only the driver's registrations may allocate.
#include "runtime/frontends/common/driver_exit.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <new>
#include <span>
#include <string_view>
#include <utility>

namespace ferry::driver_exit {
namespace {

struct Handler {
  void (*function)(void*);
  void* argument;
  void* library;
  Handler* next = nullptr;
};

constinit std::atomic<bool> has_seen_driver{false};
constinit std::atomic<bool> holds_back{false};
constinit std::atomic<bool> is_released{false};
/// The oldest first. Only the thread that exits touches it.
constinit Handler* held = nullptr;

int register_with_glibc(void (*function)(void*), void* argument, void* library) {
  using Register = decltype(&register_with_glibc);
  static constinit std::atomic<Register> next{nullptr};
  if (next.load() == nullptr)
    next.store(reinterpret_cast<Register>(dlsym(RTLD_NEXT, "__cxa_atexit")));
  return next.load()(function, argument, library);
}

int is_driver_and_holds(dl_phdr_info* object, std::size_t /*size*/, void* address) {
  const char* slash = std::strrchr(object->dlpi_name, '/');
  const std::string_view name = slash == nullptr ? object->dlpi_name : slash + 1;
  if (!name.starts_with("libcuda.so")) return 0;
  const auto offset = reinterpret_cast<Elf64_Addr>(address) - object->dlpi_addr;
  const auto holds = [offset](const Elf64_Phdr& segment) {
    return offset - segment.p_vaddr < segment.p_memsz;
  };
  return std::ranges::any_of(std::span(object->dlpi_phdr, object->dlpi_phnum), holds) ? 1 : 0;
}

/// Not by dladdr, whose lock is held by a thread that runs a library's constructors.
bool is_driver(void* library) {
  // A library may register thousands of handlers in a row.
  static constinit std::atomic<void*> last_other{nullptr};
  if (library == nullptr || library == last_other.load()) return false;
  if (dl_iterate_phdr(is_driver_and_holds, library) != 0) return true;
  last_other.store(library);
  return false;
}

/// It also runs if the driver is closed, and then nothing is held back.
void run_or_hold(void* data) {
  auto* handler = static_cast<Handler*>(data);
  if (holds_back.load() && !is_released.load()) {
    handler->next = std::exchange(held, handler);
    return;
  }
  handler->function(handler->argument);
  delete handler;
}

int add(void (*function)(void*), void* argument, void* library) {
  if (!is_driver(library)) return register_with_glibc(function, argument, library);
  has_seen_driver.store(true);
  auto* handler = new (std::nothrow) Handler{function, argument, library};
  return handler == nullptr ? -1 : register_with_glibc(run_or_hold, handler, library);
}

}  // namespace

bool hold_back() {
  holds_back.store(true);
  return has_seen_driver.load();
}

void release() {
  is_released.store(true);
  while (held != nullptr) {
    Handler* handler = std::exchange(held, held->next);
    register_with_glibc(run_or_hold, handler, handler->library);
  }
}

}  // namespace ferry::driver_exit

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): it is glibc's.
extern "C" int __cxa_atexit(void (*function)(void*), void* argument, void* library) noexcept {
  return ferry::driver_exit::add(function, argument, library);
}
