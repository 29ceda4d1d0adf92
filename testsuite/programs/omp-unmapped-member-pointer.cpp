// In a region, a member that points to unmapped host data is null if GCC 12 or 13 compiled it, as
// on their libgomp, and keeps its value from GCC 14 on. One that points to device memory is kept,
// and so is one that a kernel has set.
#include <omp.h>

#include <cstdint>

#include "check.h"

struct View {
  int* data;

  // GCC looks a member pointer up only if the region can follow it, which a GPU cannot do for the
  // host's.
  std::uintptr_t seen(bool follows = false) const {
    std::uintptr_t value = 0;
#pragma omp target map(from : value)
    value = follows && data[0] == -1 ? 0 : reinterpret_cast<std::uintptr_t>(data);
    return value;
  }
};

int main() {
  int on_host[1] = {0};
  const View unmapped{on_host};
#if __GNUC__ < 14
  CHECK(unmapped.seen() == 0);
#else
  CHECK(unmapped.seen() == reinterpret_cast<std::uintptr_t>(on_host));
#endif
  CHECK(unmapped.data == on_host);

  const View on_device{static_cast<int*>(omp_target_alloc(sizeof on_host, 0))};
  CHECK(omp_target_memcpy(on_device.data, on_host, sizeof on_host, 0, 0, 0,
                          omp_get_initial_device()) == 0);
  CHECK(on_device.seen() == reinterpret_cast<std::uintptr_t>(on_device.data));
  View patched{on_host};
  const int* memory = on_device.data;
#pragma omp target data map(to : patched)
  {
#pragma omp target is_device_ptr(memory) map(alloc : patched)
    patched.data = const_cast<int*>(memory);
    CHECK(patched.seen() == reinterpret_cast<std::uintptr_t>(memory));
  }
  omp_target_free(on_device.data, 0);
  return 0;
}
