#include "plugins/host/kernel_call.hpp"

#include <ffi.h>

#include <array>
#include <cstddef>
#include <memory_resource>
#include <utility>
#include <vector>

namespace ferry::host {
namespace {

using Function = void (*)();
template <std::size_t>
using Word = std::uint64_t;

template <std::size_t... Index>
__attribute__((no_sanitize("undefined"))) void call_with(
    Function function, [[maybe_unused]] const std::uint64_t* words) {
  reinterpret_cast<void (*)(Word<Index>...)>(function)(words[Index]...);
}

template <std::size_t... Index>
constexpr auto caller_for(std::index_sequence<Index...> /*words*/) {
  return &call_with<Index...>;
}

/// By the number of words. libffi takes some 300 instructions for each.
constexpr auto direct_callers = []<std::size_t... Count>(std::index_sequence<Count...>) {
  return std::array{caller_for(std::make_index_sequence<Count>())...};
}(std::make_index_sequence<33>());

void call_through_ffi(Function function, const FerryLaunch& launch) {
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
  ffi_call(&signature, function, nullptr, values.data());
}

void call_function(void* data) {
  const FerryLaunch& launch = **static_cast<const FerryLaunch**>(data);
  const auto function = launch.host.function != nullptr ? launch.host.function
                                                        : reinterpret_cast<Function>(launch.kernel);
  if (launch.parameter_count >= direct_callers.size()) return call_through_ffi(function, launch);
  direct_callers[launch.parameter_count](function, launch.parameters);
}

}  // namespace

void call_kernel(const FerryLaunch& launch) {
  const FerryLaunch* pointer = &launch;
  void* data = static_cast<void*>(&pointer);
  if (launch.host.wrapper == nullptr) return call_function(data);
  launch.host.wrapper(call_function, data, launch.host.context);
}

}  // namespace ferry::host
