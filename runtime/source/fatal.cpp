#include "runtime/source/fatal.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include "runtime/base/fork.hpp"
#include "runtime/base/job.hpp"
#include "runtime/source/source_location.hpp"

namespace ferry {
namespace {

std::atomic<pid_t> dying_thread{0};

}  // namespace

void print_error(const EntryPoint& call, const std::string& message,
                 const std::vector<std::string>& details) {
  const InEntryPoint scope(call);
  // Finding the place takes locks that a thread of the parent's may have held.
  const Site site =
      call.site() == Site::unknown || fork_depth.load() > 0 ? Site::unknown : current_site();
  std::vector lines{text("error: {}{}{}: {}", rank_prefix(),
                         site == Site::unknown ? "" : locate(site).full() + ": ", call.name(),
                         message)};
  for (const std::string& detail : details) lines.push_back("  " + detail);
  static_cast<void>(std::fflush(stdout));
  print_lines(lines);
}

void die(const EntryPoint& call, const std::exception_ptr& failure) noexcept {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    die(call, error.what(), error.details());
  } catch (const std::bad_alloc&) {
    die({call.name(), Site::unknown}, "out of host memory");
  } catch (const std::exception& error) {
    die(call, error.what());
  }
}

void die(const EntryPoint& call, const std::string& message,
         const std::vector<std::string>& details) noexcept {
  pid_t first = 0;
  if (dying_thread.compare_exchange_strong(first, gettid())) {
    print_error(call, message, details);
    std::exit(1);
  }
  // A second exit() is undefined. Let the first finish, unless one of its handlers joins us.
  if (first != gettid()) sleep(2);
  static_cast<void>(std::fflush(nullptr));
  std::_Exit(1);
}

bool is_dying() noexcept { return dying_thread.load() != 0; }

}  // namespace ferry
