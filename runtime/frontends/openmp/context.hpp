// OpenMP's view of the runtime: device numbers, and whether code runs in a region on a device.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/device/device.hpp"
#include "runtime/frontends/common/runtime.hpp"

namespace ferry::omp {

/// OpenMP 5.2's second name for the initial device, whose number is `device_count()`.
inline constexpr int initial_device_alias = -1;
/// GCC's values of omp_invalid_device and omp_default_device.
inline constexpr int invalid_device = -4;
inline constexpr int default_device_alias = -5;

int device_count();
bool is_initial(int number);
bool is_device(int number);
inline bool is_valid(int number) { return is_initial(number) || is_device(number); }
int default_device();
/// Set once a program with `requires unified_shared_memory` is registered.
bool shares_memory();
void require_shared_memory();
/// For routines, which take omp_default_device in place of a number.
int resolved(int number);
/// Throws if there is no such device.
Device& device_at(int number);

/// Where a construct runs; nothing stands for the default device, and null for the initial one.
/// Throws if there is no such device, since falling back to the host would hide the mistake.
Device* device_for_construct(std::optional<int> number, Touches touches = Touches::anything);

/// The device whose region the calling thread runs, if that is a device that runs host code.
std::optional<int> enclosing_device();
/// Unlike that, it does not load an OpenMP runtime into a program that has none.
bool is_in_region();

/// A FerryHostCall wrapper, whose context is the device's number.
void run_region(void (*kernel)(void*), void* kernel_data, std::uint64_t number);

}  // namespace ferry::omp
