// The OpenMP routines that ask about devices, for C and Fortran. The host runtimes' own Fortran
// wrappers would bypass Ferry.
#include <algorithm>
#include <cstdint>
#include <limits>

#include "runtime/base/error.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/openmp/context.hpp"
#include "runtime/frontends/openmp/host_runtime.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.

namespace {

constexpr int pause_soft = 1;
constexpr int pause_hard = 2;

int pause_host(int kind) {
  static auto* const pause = omp::host_function<int(int)>("omp_pause_resource_all");
  return pause(kind);
}

void pause_device(int kind, int number) {
  if (kind == pause_hard) {
    platform().shut_down(number);
  } else if (Device* device = platform().open_device(number)) {
    device->trim();
  }
}

}  // namespace

extern "C" {

int omp_get_num_devices() noexcept { return fatal_on_error(__func__, omp::device_count); }
int omp_get_initial_device() noexcept { return fatal_on_error(__func__, omp::device_count); }
int omp_get_default_device() noexcept { return fatal_on_error(__func__, omp::default_device); }

void omp_set_default_device(int number) noexcept {
  fatal_on_error(__func__, [&] {
    if (!omp::enclosing_device()) omp::set_host_default_device(number);
  });
}

int omp_get_device_num() noexcept {
  return fatal_on_error(__func__,
                        [] { return omp::enclosing_device().value_or(omp::device_count()); });
}

int omp_is_initial_device() noexcept {
  return fatal_on_error(__func__, [] { return omp::enclosing_device() ? 0 : 1; });
}

int omp_pause_resource(int kind, int number) noexcept {
  return fatal_on_error(__func__, [&] {
    if (omp::is_initial(number)) return pause_host(kind);
    if (!omp::is_device(number) || (kind != pause_soft && kind != pause_hard)) return -1;
    pause_device(kind, number);
    return 0;
  });
}

int omp_pause_resource_all(int kind) noexcept {
  return fatal_on_error(__func__, [&] {
    if (kind != pause_soft && kind != pause_hard) return -1;
    for (int number = 0; number < omp::device_count(); ++number) pause_device(kind, number);
    return pause_host(kind);
  });
}

int omp_get_num_devices_() noexcept { return omp_get_num_devices(); }
int omp_get_initial_device_() noexcept { return omp_get_initial_device(); }
int omp_get_default_device_() noexcept { return omp_get_default_device(); }
int omp_get_device_num_() noexcept { return omp_get_device_num(); }
int omp_is_initial_device_() noexcept { return omp_is_initial_device(); }
void omp_set_default_device_(const int* number) noexcept { omp_set_default_device(*number); }
void omp_set_default_device_8_(const std::int64_t* number) noexcept {
  using Limits = std::numeric_limits<int>;
  omp_set_default_device(
      static_cast<int>(std::clamp<std::int64_t>(*number, Limits::min(), Limits::max())));
}
int omp_pause_resource_(const int* kind, const int* number) noexcept {
  return omp_pause_resource(*kind, *number);
}
int omp_pause_resource_all_(const int* kind) noexcept { return omp_pause_resource_all(*kind); }

}  // extern "C"
