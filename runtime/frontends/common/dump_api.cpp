// Listings of the runtime's state, for programs and debuggers.
#include <ferry/ferry.h>

#include "runtime/base/job.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/source/fatal.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.

namespace {

using Listing = Listings::Lines (Listings::*)();

void dump(const EntryPoint& call, std::initializer_list<Listing> listings, const char* otherwise) {
  fatal_on_error(call, [&] {
    std::vector<std::string> lines;
    for (int number = 0; number < platform().device_count(); ++number) {
      Device* device = platform().open_device(number);
      if (device == nullptr) continue;
      for (const Listing listing : listings) {
        for (const std::string& line : (device->listings().*listing)())
          lines.push_back(text("{}{}: {}", rank_prefix(), device->backend().label(), line));
      }
    }
    if (lines.empty()) lines.push_back(rank_prefix() + otherwise);
    print_lines(lines);
  });
}

}  // namespace

extern "C" {

void ferry_dump() {
  dump(__func__, {&Listings::mappings, &Listings::pending_work, &Listings::statistics},
       "no device has been used");
}

void ferry_dump_queues() { dump(__func__, {&Listings::pending_work}, "no work is pending"); }

// NVIDIA's and LLVM's names.
void acc_present_dump() noexcept { ferry_dump(); }
void ompx_dump_mapping_tables() noexcept { ferry_dump(); }

// For a Fortran `call` with no interface.
void ferry_dump_() { ferry_dump(); }
void ferry_dump_queues_() { ferry_dump_queues(); }
void acc_present_dump_() { ferry_dump(); }
void ompx_dump_mapping_tables_() { ferry_dump(); }

}  // extern "C"
