// libgomp keeps its teams, parallel regions and settings in the thread, and a region on a device
// must see none of the host's. A thread that has none to hide can run the region itself.
#pragma once

#include <cstdint>

namespace ferry::gcc {

/// If so, questions about the thread may go to the wrong runtime, and only the next one may be
/// asked.
bool has_libomp_too();

bool can_pass_for_fresh_thread();

/// For the length of a region, inside its task: hides what `can_pass_for_fresh_thread` lets
/// through, and keeps the region's own settings from the host.
class FreshThread {
 public:
  FreshThread();
  FreshThread(const FreshThread&) = delete;
  FreshThread& operator=(const FreshThread&) = delete;
  ~FreshThread();

 private:
  std::uintptr_t allocator_;
};

/// What OMP_NUM_THREADS says, or the number of cores.
unsigned initial_thread_count();
void set_thread_count(unsigned count);

}  // namespace ferry::gcc
