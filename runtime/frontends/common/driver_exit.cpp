// The first calls come before any constructor of Ferry's, from allocators and sanitizers as they
// start. So only the driver's registrations may allocate.
#include "runtime/frontends/common/driver_exit.hpp"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cstring>
#include <new>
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

/// Not dladdr, whose lock is held by a thread that runs a library's constructors.
const char* path_of(void* address) {
#if __GLIBC_PREREQ(2, 35)
  dl_find_object found{};
  return _dl_find_object(address, &found) == 0 ? found.dlfo_link_map->l_name : "";
#else
  struct Search {
    ElfW(Addr) address;
    const char* path;
  } search{reinterpret_cast<ElfW(Addr)>(address), ""};
  const auto visit = [](dl_phdr_info* object, size_t /*size*/, void* data) {
    auto& own = *static_cast<Search*>(data);
    for (int index = 0; index < object->dlpi_phnum; ++index) {
      const ElfW(Phdr)& segment = object->dlpi_phdr[index];
      if (own.address - object->dlpi_addr - segment.p_vaddr < segment.p_memsz)
        own.path = object->dlpi_name;
    }
    return *own.path != '\0' ? 1 : 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.path;
#endif
}

bool is_driver(void* library) {
  if (library == nullptr) return false;
  const char* path = path_of(library);
  const char* name = std::strstr(path, "libcuda.so");
  return name != nullptr && (name == path || name[-1] == '/') && std::strchr(name, '/') == nullptr;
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
