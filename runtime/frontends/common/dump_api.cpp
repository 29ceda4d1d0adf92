// Listings of the runtime's state, for programs and debuggers.
#include <ferry/ferry.h>

#include "runtime/base/error.hpp"
#include "runtime/frontends/common/runtime.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.

extern "C" {

void ferry_dump_queues() {
  fatal_on_error(__func__, [] {
    bool any = false;
    for (int number = 0; number < platform().device_count(); ++number) {
      Device* device = platform().open_device(number);
      if (device == nullptr) continue;
      for (const std::string& line : device->describe_pending_work()) {
        print_line(text("{}: {}", device->backend().label(), line));
        any = true;
      }
    }
    if (!any) print_line("no work is pending");
  });
}

/// For a Fortran `call` with no interface.
void ferry_dump_queues_() { ferry_dump_queues(); }

}  // extern "C"
