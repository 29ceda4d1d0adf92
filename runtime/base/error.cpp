#include "runtime/base/error.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace ferry {
namespace {

std::atomic<pid_t> dying_thread{0};

}  // namespace

void die(const char* call, const std::string& message) noexcept {
  pid_t first = 0;
  if (dying_thread.compare_exchange_strong(first, gettid())) {
    static_cast<void>(std::fflush(stdout));
    print_line(text("error: {}: {}", call, message));
    std::exit(1);
  }
  // A second exit() is undefined. Let the first finish, unless one of its handlers joins us.
  if (first != gettid()) sleep(2);
  static_cast<void>(std::fflush(nullptr));
  std::_Exit(1);
}

bool is_dying() noexcept { return dying_thread.load() != 0; }

}  // namespace ferry
