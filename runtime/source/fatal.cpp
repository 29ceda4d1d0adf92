#include "runtime/source/fatal.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include "runtime/base/fork.hpp"
#include "runtime/base/job.hpp"
#include "runtime/source/construct_place.hpp"

namespace ferry {
namespace {

std::atomic<pid_t> dying_thread{0};
std::atomic<bool> error_is_reported{false};

/// Finding a place takes locks that a thread of the parent's may have held.
Site site_to_name(const EntryPoint& call) {
  const InEntryPoint scope(call);
  return call.site() == Site::unknown || fork_depth.load() > 0 ? Site::unknown : current_site();
}

/// For a construct in a library's header, they start with the user's line.
std::vector<std::string> with_caller(const EntryPoint& call, std::vector<std::string> details) {
  const Site site = site_to_name(call);
  if (site == Site::unknown) return details;
  const ConstructPlace& place = place_of_call(site, {});
  if (place.within && place.location.place() != locate(site).place())
    details.insert(details.begin(), "called from " + place.location.full());
  return details;
}

}  // namespace

void print_error(const EntryPoint& call, const std::string& message,
                 const std::vector<std::string>& details) {
  error_is_reported.store(true);
  const Site site = site_to_name(call);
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
    print_error(call, message, with_caller(call, details));
    std::exit(1);
  }
  // A second exit() is undefined. Let the first finish, unless one of its handlers joins us.
  if (first != gettid()) sleep(2);
  static_cast<void>(std::fflush(nullptr));
  std::_Exit(1);
}

bool is_dying() noexcept { return dying_thread.load() != 0; }

bool has_reported_error() noexcept { return error_is_reported.load(); }

}  // namespace ferry
