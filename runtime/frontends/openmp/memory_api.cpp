// The OpenMP device memory routines. An invalid device number gives their failure value.
#include "runtime/frontends/openmp/memory_api.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <span>
#include <vector>

#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/openmp/context.hpp"
#include "runtime/frontends/openmp/ompt.hpp"
#include "runtime/source/fatal.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.

namespace {

constexpr std::size_t most_pattern_bytes = std::size_t{4} << 20U;

using omp::is_valid;

/// An address on a device, or on the host if `device` is null.
struct Place {
  Place(const void* base, std::size_t offset, int number)
      : device(omp::is_initial(number) ? nullptr : &omp::device_at(number)),
        address(host_address(base) + offset) {}

  [[nodiscard]] ompt::Place traced() const {
    return {address, device == nullptr ? omp::device_count() : device->number()};
  }

  Device* device;
  std::uint64_t address;
};

void move_bytes(Place to, Place from, std::size_t bytes) {
  const QueueChoice queue = QueueChoice::blocking();
  if (to.device == nullptr && from.device == nullptr) {
    std::memmove(to_pointer(to.address), to_pointer(from.address), bytes);
  } else if (from.device == nullptr) {
    to.device->upload(DeviceAddress{to.address}, {from.address, bytes}, queue);
  } else if (to.device == nullptr) {
    from.device->download({to.address, bytes}, DeviceAddress{from.address}, queue);
  } else if (to.device == from.device) {
    to.device->copy(DeviceAddress{to.address}, {DeviceAddress{from.address}, bytes}, queue);
  } else {
    to.device->copy_from(DeviceAddress{to.address}, *from.device,
                         {DeviceAddress{from.address}, bytes}, queue);
  }
}

void copy_bytes(Place to, Place from, std::size_t bytes, const void* caller) {
  if (to.device == nullptr && from.device == nullptr) return move_bytes(to, from, bytes);
  ompt::DataOperation operation{
      from.device == nullptr ? ompt::Action::to_device : ompt::Action::from_device, from.traced(),
      to.traced(), bytes};
  ompt::Call(caller).perform(operation, [&] { move_bytes(to, from, bytes); });
}

/// For associating and disassociating, which give EINVAL if the device objects.
template <class Step>
int change_association(ompt::Action action, const void* data, DeviceRange memory, int number,
                       const void* caller, Step step) {
  ompt::DataOperation operation{action,
                                {host_address(data), omp::device_count()},
                                {bits(memory.begin), omp::resolved(number)},
                                memory.size};
  int result = 0;
  ompt::Call(caller).perform(operation,
                             [&] { result = step(omp::device_at(number)) ? EINVAL : 0; });
  return result;
}

/// One side of a rectangular copy.
struct Array {
  const std::size_t* offsets;
  const std::size_t* extents;

  /// The outermost extent moves no address, and programs are careless about it. A volume that runs
  /// past another one goes on in the next row, as on the stock runtimes.
  [[nodiscard]] bool is_addressable(std::size_t rank, std::size_t bytes) const {
    for (std::size_t axis = 1; axis < rank; ++axis) {
      if (__builtin_mul_overflow(bytes, extents[axis], &bytes)) return false;
    }
    return true;
  }

  [[nodiscard]] std::size_t element_at(std::span<const std::size_t> index) const {
    std::size_t element = 0;
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
      element = (element * extents[axis]) + offsets[axis] + index[axis];
    }
    return element;
  }
};

/// Steps through all but the last axis; false after the last row.
bool next_row(std::span<std::size_t> index, std::span<const std::size_t> volume) {
  for (std::size_t axis = index.size() - 1; axis-- > 0;) {
    if (++index[axis] < volume[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

}  // namespace

extern "C" {

void* omp_target_alloc(std::size_t bytes, int number) noexcept {
  const void* caller = __builtin_return_address(0);
  return fatal_on_error(__func__, [&]() -> void* {
    if (bytes == 0 || !is_valid(number)) return nullptr;
    if (omp::is_initial(number)) return std::malloc(bytes);
    Device& device = omp::device_at(number);
    ompt::DataOperation operation{
        ompt::Action::allocate, {0, omp::device_count()}, {0, device.number()}, bytes};
    ompt::Call(caller).perform(operation, [&] {
      UserMemory& memory = device.user_memory();
      const auto address =
          omp::shares_memory() ? memory.allocate_shared(bytes) : memory.allocate(bytes);
      operation.target.address = bits(address.value_or(DeviceAddress::null));
    });
    return to_pointer(operation.target.address);
  });
}

void omp_target_free(void* memory, int number) noexcept {
  const void* caller = __builtin_return_address(0);
  fatal_on_error(__func__, [&] {
    if (memory == nullptr) return;
    if (omp::is_initial(number)) return std::free(memory);
    Device& device = omp::device_at(number);
    ompt::DataOperation operation{ompt::Action::free, {host_address(memory), device.number()}};
    ompt::Call(caller).perform(operation,
                               [&] { device.user_memory().free(device_address(memory)); });
  });
}

void* omp_get_mapped_ptr(const void* data, int number) noexcept {
  return fatal_on_error(__func__, [&]() -> void* {
    if (omp::is_initial(number)) return to_pointer(host_address(data));
    if (!omp::is_device(number)) return nullptr;
    return omp::device_at(number).pointer_for_program(HostRange::of(data, 0));
  });
}

int omp_target_is_present(const void* data, int number) noexcept {
  return fatal_on_error(__func__, [&] {
    // A null pointer needs no storage; programs written for libgomp expect it to count as present.
    if (data == nullptr || !omp::is_device(number)) return is_valid(number) ? 1 : 0;
    return omp::device_at(number).present().find(HostRange::of(data, 0)) ? 1 : 0;
  });
}

int omp_target_is_accessible(const void* /*data*/, std::size_t /*bytes*/, int number) noexcept {
  return fatal_on_error(__func__, [&] {
    return omp::is_initial(number) || (omp::is_device(number) && omp::shares_memory()) ? 1 : 0;
  });
}

int omp_target_associate_ptr(const void* data, const void* memory, std::size_t bytes,
                             std::size_t offset, int number) noexcept {
  const void* caller = __builtin_return_address(0);
  return fatal_on_error(__func__, [&] {
    if (!omp::is_device(number) || memory == nullptr) return EINVAL;
    const DeviceAddress address = device_address(memory) + offset;
    return change_association(
        ompt::Action::associate, data, {address, bytes}, number, caller, [&](Device& device) {
          return device.user_memory().associate(HostRange::of(data, bytes), address,
                                                UserMemory::Aliasing::allowed);
        });
  });
}

int omp_target_disassociate_ptr(const void* data, int number) noexcept {
  const void* caller = __builtin_return_address(0);
  return fatal_on_error(__func__, [&] {
    if (!omp::is_device(number)) return EINVAL;
    const DeviceAddress address =
        omp::device_at(number).present().find(HostRange::of(data, 0)).value_or(DeviceAddress::null);
    return change_association(
        ompt::Action::disassociate, data, {address}, number, caller,
        [&](Device& device) { return device.user_memory().disassociate(host_address(data)); });
  });
}

int omp_target_memcpy(void* to, const void* from, std::size_t bytes, std::size_t to_offset,
                      std::size_t from_offset, int to_number, int from_number) noexcept {
  const void* caller = __builtin_return_address(0);
  return fatal_on_error(__func__, [&] {
    if (!is_valid(to_number) || !is_valid(from_number)) return EINVAL;
    if (bytes == 0) return 0;
    if (to == nullptr || from == nullptr || !HostRange{0, bytes}.valid()) return EINVAL;
    copy_bytes({to, to_offset, to_number}, {from, from_offset, from_number}, bytes, caller);
    return 0;
  });
}

int omp_target_memcpy_rect(void* to, const void* from, std::size_t element_bytes, int rank,
                           const std::size_t* volume_extents, const std::size_t* to_offsets,
                           const std::size_t* from_offsets, const std::size_t* to_extents,
                           const std::size_t* from_extents, int to_number,
                           int from_number) noexcept {
  const void* caller = __builtin_return_address(0);
  return fatal_on_error(__func__, [&] {
    if (to == nullptr && from == nullptr) return std::numeric_limits<int>::max();
    if (to == nullptr || from == nullptr || rank < 1) return EINVAL;
    if (!is_valid(to_number) || !is_valid(from_number)) return EINVAL;
    const std::span volume(volume_extents, static_cast<std::size_t>(rank));
    const Array target{to_offsets, to_extents};
    const Array source{from_offsets, from_extents};
    if (!target.is_addressable(volume.size(), element_bytes) ||
        !source.is_addressable(volume.size(), element_bytes)) {
      return EINVAL;
    }
    if (std::ranges::count(volume, 0U) > 0) return 0;
    std::vector<std::size_t> index(volume.size());
    do {
      copy_bytes({to, target.element_at(index) * element_bytes, to_number},
                 {from, source.element_at(index) * element_bytes, from_number},
                 volume.back() * element_bytes, caller);
    } while (next_row(index, volume));
    return 0;
  });
}

void* omp_target_memset(void* memory, int value, std::size_t bytes, int number) noexcept {
  const void* caller = __builtin_return_address(0);
  fatal_on_error(__func__, [&] {
    const std::vector pattern(std::min(bytes, most_pattern_bytes), static_cast<std::byte>(value));
    for (std::size_t done = 0; done < bytes; done += pattern.size()) {
      copy_bytes({memory, done, number}, {pattern.data(), 0, omp::initial_device_alias},
                 std::min(pattern.size(), bytes - done), caller);
    }
  });
  return memory;
}

}  // extern "C"
