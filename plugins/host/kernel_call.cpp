#include "plugins/host/kernel_call.hpp"

#include <ffi.h>

#include <array>
#include <cstddef>
#include <memory_resource>
#include <vector>

namespace ferry::host {
namespace {

void call_through_ffi(void* data) {
  const FerryLaunch& launch = **static_cast<const FerryLaunch**>(data);
  std::array<std::byte, 1024> buffer;
  std::pmr::monotonic_buffer_resource memory(buffer.data(), buffer.size());
  std::pmr::vector<ffi_type*> types(launch.parameter_count, &ffi_type_uint64, &memory);
  std::pmr::vector<void*> values(launch.parameter_count, nullptr, &memory);
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = const_cast<std::uint64_t*>(&launch.parameters[index]);
  }
  ffi_cif signature{};
  // It fails only for a bad ABI or type, and these are fixed.
  ffi_prep_cif(&signature, FFI_DEFAULT_ABI, launch.parameter_count, &ffi_type_void, types.data());
  const auto function = launch.host.function != nullptr
                            ? launch.host.function
                            : reinterpret_cast<void (*)()>(launch.kernel);
  ffi_call(&signature, function, nullptr, values.data());
}

}  // namespace

void call_kernel(const FerryLaunch& launch) {
  const FerryLaunch* pointer = &launch;
  void* data = static_cast<void*>(&pointer);
  if (launch.host.wrapper == nullptr) return call_through_ffi(data);
  launch.host.wrapper(call_through_ffi, data, launch.host.context);
}

}  // namespace ferry::host
