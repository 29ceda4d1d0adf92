// The rest of libomptarget's C exports. A call that reached the real library would crash in it,
// since that has seen no registration.
#include <cstdlib>
#include <map>
#include <mutex>

#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/openmp/context.hpp"
#include "runtime/frontends/openmp/memory_api.hpp"
#include "runtime/source/fatal.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.

namespace {

/// The device and size of each block that `allocate_visible` has pinned.
struct Pinned {
  std::mutex mutex;
  std::map<void*, std::pair<int, std::size_t>> blocks;
};

Pinned& pinned() {
  static auto* const instance = new Pinned;
  return *instance;
}

/// Memory that both the host and the device can use. A GPU reaches it over the bus.
void* allocate_visible(const EntryPoint& call, std::size_t bytes, int number) {
  return fatal_on_error(call, [&]() -> void* {
    if (!omp::is_device(number) || platform().info(number).runs_host_code != 0)
      return std::malloc(bytes);
    const BackendMemory& source = device(number).backend().memory();
    void* memory = bytes == 0 ? nullptr : source.allocate_pinned(bytes);
    if (memory == nullptr) return nullptr;
    const std::lock_guard lock(pinned().mutex);
    pinned().blocks[memory] = {number, bytes};
    return memory;
  });
}

void free_visible(const EntryPoint& call, void* memory) {
  fatal_on_error(call, [&] {
    std::unique_lock lock(pinned().mutex);
    const auto block = pinned().blocks.extract(memory);
    lock.unlock();
    if (block.empty()) return std::free(memory);
    const auto [number, bytes] = block.mapped();
    device(number).backend().memory().release_pinned(memory, bytes);
  });
}

}  // namespace

#define FERRY_UNSUPPORTED(entry_point, feature) \
  void entry_point() noexcept { unsupported(#entry_point, feature); }
#define FERRY_OLD_ENTRY_POINT(entry_point) \
  FERRY_UNSUPPORTED(entry_point, "programs from Clang 14 or older")

extern "C" {

void* llvm_omp_target_alloc_device(std::size_t bytes, int number) noexcept {
  return omp_target_alloc(bytes, number);
}
void llvm_omp_target_free_device(void* memory, int number) noexcept {
  omp_target_free(memory, number);
}
void* llvm_omp_target_alloc_host(std::size_t bytes, int number) noexcept {
  return allocate_visible(__func__, bytes, number);
}
void* llvm_omp_target_alloc_shared(std::size_t bytes, int number) noexcept {
  return allocate_visible(__func__, bytes, number);
}
void llvm_omp_target_free_host(void* memory, int /*number*/) noexcept {
  free_visible(__func__, memory);
}
void llvm_omp_target_free_shared(void* memory, int /*number*/) noexcept {
  free_visible(__func__, memory);
}

/// Only GPU code has dynamic shared memory.
void* llvm_omp_target_dynamic_shared_alloc() noexcept { return nullptr; }

// Hints and set-up calls that change no result: devices start on first use, requirements come with
// the images, and no task is ever left with work to query.
void* llvm_omp_target_lock_mem(void* memory, std::size_t /*bytes*/, int /*number*/) noexcept {
  return memory;
}
void llvm_omp_target_unlock_mem(void* /*memory*/, int /*number*/) noexcept {}
void __tgt_rtl_init() noexcept {}
void __tgt_rtl_deinit() noexcept {}
void __tgt_init_all_rtls() noexcept {}
void __tgt_register_requires(std::int64_t /*flags*/) noexcept {}
void __tgt_set_info_flag(std::uint32_t /*flags*/) noexcept {}
void __tgt_target_nowait_query(void** /*handle*/) noexcept {}
void __tgt_target_sync() noexcept {}

// Clang 22 emits none of these for OpenMP.
FERRY_UNSUPPORTED(__tgt_interop_get, "this form of the interop construct")
FERRY_UNSUPPORTED(__tgt_interop_use60, "this form of the interop construct")
FERRY_UNSUPPORTED(__tgt_interop_release, "this form of the interop construct")
FERRY_UNSUPPORTED(ompx_interop_add_completion_callback, "callbacks on interop objects")
FERRY_UNSUPPORTED(llvmLaunchKernel, "CUDA programs built with -foffload-via-llvm")
FERRY_UNSUPPORTED(__llvmPushCallConfiguration, "CUDA programs built with -foffload-via-llvm")
FERRY_UNSUPPORTED(__llvmPopCallConfiguration, "CUDA programs built with -foffload-via-llvm")
FERRY_UNSUPPORTED(ompt_libomptarget_connect, "libomptarget's plugins")

FERRY_UNSUPPORTED(__tgt_activate_record_replay, "recording and replaying kernels")
FERRY_UNSUPPORTED(__tgt_target_kernel_replay, "recording and replaying kernels")
FERRY_UNSUPPORTED(__tgt_print_device_info, "this listing; use `ferry info`")

FERRY_OLD_ENTRY_POINT(__kmpc_push_target_tripcount)
FERRY_OLD_ENTRY_POINT(__kmpc_push_target_tripcount_mapper)
FERRY_OLD_ENTRY_POINT(__tgt_target)
FERRY_OLD_ENTRY_POINT(__tgt_target_mapper)
FERRY_OLD_ENTRY_POINT(__tgt_target_nowait)
FERRY_OLD_ENTRY_POINT(__tgt_target_nowait_mapper)
FERRY_OLD_ENTRY_POINT(__tgt_target_teams)
FERRY_OLD_ENTRY_POINT(__tgt_target_teams_mapper)
FERRY_OLD_ENTRY_POINT(__tgt_target_teams_nowait)
FERRY_OLD_ENTRY_POINT(__tgt_target_teams_nowait_mapper)
FERRY_OLD_ENTRY_POINT(__tgt_target_data_begin)
FERRY_OLD_ENTRY_POINT(__tgt_target_data_begin_nowait)
FERRY_OLD_ENTRY_POINT(__tgt_target_data_end)
FERRY_OLD_ENTRY_POINT(__tgt_target_data_end_nowait)
FERRY_OLD_ENTRY_POINT(__tgt_target_data_update)
FERRY_OLD_ENTRY_POINT(__tgt_target_data_update_nowait)

}  // extern "C"
