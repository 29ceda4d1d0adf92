// What programs can tell Ferry about memory.
#include <ferry/ferry.h>

#include "runtime/base/error.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/openacc/context.hpp"
#include "runtime/source/fatal.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.

namespace {

bool prefer(HostRange range, int preferred) {
  bool is_present = false;
  for (int number = 0; number < platform().device_count(); ++number) {
    Device* device = platform().open_device(number);
    if (device == nullptr) continue;
    is_present |= device->advice().set_standing(
        range, number == preferred ? Standing::evicted_last : Standing::evicted_first);
  }
  platform().preferences().set(range, preferred);
  return is_present;
}

bool advise(HostRange range, int advice, int number) {
  if (advice == FERRY_ADVISE_PREFER_DEVICE && number == FERRY_NO_DEVICE)
    return prefer(range, number);
  Device& target = device(number);
  switch (advice) {
    case FERRY_ADVISE_PREFETCH:
      return target.advice().prefetch(range);
    case FERRY_ADVISE_PREFER_DEVICE:
      return prefer(range, number);
    case FERRY_ADVISE_RECENTLY_USED:
      return target.advice().touch(range);
    case FERRY_ADVISE_READ_ONLY:
      return target.advice().set_read_only(range, true);
    case FERRY_ADVISE_WRITABLE:
      return target.advice().set_read_only(range, false);
    case FERRY_ADVISE_PIN:
      return target.advice().set_standing(range, Standing::pinned);
    case FERRY_ADVISE_UNPIN:
      return target.advice().set_standing(range, Standing::ordinary);
    default:
      throw Error("{} is none of the FERRY_ADVISE_ values", advice);
  }
}

}  // namespace

extern "C" {

int ferry_advise(const void* data, size_t bytes, int advice, int device_number) {
  return fatal_on_error(__func__, [&] {
    const HostRange range = HostRange::of(data, bytes);
    if (!range.valid())
      throw Error("{} bytes are more than memory has; is the size negative?", bytes);
    return advise(range, advice, device_number) ? 1 : 0;
  });
}

void* ferry_workspace(size_t bytes, int async, int device_number) {
  return fatal_on_error(__func__, [&] {
    return to_pointer(device(device_number)
                          .user_memory()
                          .workspace(acc::queue_for(async).own_number(), bytes)
                          .value_or(DeviceAddress::null));
  });
}

void ferry_trim(int device_number) {
  fatal_on_error(__func__, [&] {
    if (Device* device = platform().open_device(device_number)) device->trim();
  });
}

}  // extern "C"
