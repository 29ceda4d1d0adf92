// The OpenMP routines that ask about devices, for C and Fortran. The host runtimes' own Fortran
// wrappers would bypass Ferry.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>

#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/openmp/context.hpp"
#include "runtime/frontends/openmp/fortran_string.hpp"
#include "runtime/frontends/openmp/host_runtime.hpp"
#include "runtime/source/fatal.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.

namespace {

constexpr int pause_soft = 1;
constexpr int pause_hard = 2;

int narrowed(std::int64_t number) {
  using Limits = std::numeric_limits<int>;
  return static_cast<int>(std::clamp<std::int64_t>(number, Limits::min(), Limits::max()));
}

int pause_host(int kind) {
  static auto* const pause = omp::host_function<int(int)>("omp_pause_resource_all");
  return pause(kind);
}

void pause_device(int kind, int number) {
  if (kind == pause_hard) {
    shut_down_device(number);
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
    if (!omp::enclosing_device()) omp::set_host_default_device(omp::resolved(number));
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
    pause_device(kind, omp::resolved(number));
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

const char* omp_get_uid_from_device(int number) noexcept {
  return fatal_on_error(__func__, [&]() -> const char* {
    if (omp::is_initial(number)) return "OMP_INITIAL_DEVICE";
    return omp::is_device(number) ? platform().info(omp::resolved(number)).uid : nullptr;
  });
}

int omp_get_device_from_uid(const char* uid) noexcept {
  if (uid == nullptr) return omp::invalid_device;
  for (int number = omp_get_num_devices(); number >= 0; --number) {
    if (std::strcmp(uid, omp_get_uid_from_device(number)) != 0) continue;
    return number == omp_get_num_devices() ? omp::initial_device_alias : number;
  }
  return omp::invalid_device;
}

void omp_get_uid_from_device_(const char** uid, std::size_t* length, int number) noexcept {
  omp::return_string(uid, length, omp_get_uid_from_device(number));
}
void omp_get_uid_from_device_8_(const char** uid, std::size_t* length,
                                std::int64_t number) noexcept {
  omp_get_uid_from_device_(uid, length, narrowed(number));
}
int omp_get_device_from_uid_(const char* uid, std::size_t length) noexcept {
  return fatal_on_error(__func__, [&] {
    const std::string_view padded(uid, length);
    return omp_get_device_from_uid(
        std::string(padded.substr(0, padded.find_last_not_of(' ') + 1)).c_str());
  });
}

int omp_get_num_devices_() noexcept { return omp_get_num_devices(); }
int omp_get_initial_device_() noexcept { return omp_get_initial_device(); }
int omp_get_default_device_() noexcept { return omp_get_default_device(); }
int omp_get_device_num_() noexcept { return omp_get_device_num(); }
int omp_is_initial_device_() noexcept { return omp_is_initial_device(); }
void omp_set_default_device_(const int* number) noexcept { omp_set_default_device(*number); }
void omp_set_default_device_8_(const std::int64_t* number) noexcept {
  omp_set_default_device(narrowed(*number));
}
int omp_pause_resource_(const int* kind, const int* number) noexcept {
  return omp_pause_resource(*kind, *number);
}
int omp_pause_resource_all_(const int* kind) noexcept { return omp_pause_resource_all(*kind); }

}  // extern "C"
