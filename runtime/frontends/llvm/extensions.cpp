// The rest of libomptarget's C exports. A call that reached the real library would crash in it,
// since that has seen no registration.
#include <cstdlib>

#include "runtime/base/error.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/openmp/context.hpp"
#include "runtime/frontends/openmp/memory_api.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.

namespace {

/// Memory that both the host and the device can use.
void* allocate_visible(const char* call, std::size_t bytes, int number) {
  const bool plain_memory_will_do = fatal_on_error(
      call, [&] { return omp::is_initial(number) || platform().info(number).runs_host_code != 0; });
  if (!plain_memory_will_do) unsupported(call, "pinned or managed allocators on a GPU");
  return std::malloc(bytes);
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
void llvm_omp_target_free_host(void* memory, int /*number*/) noexcept { std::free(memory); }
void llvm_omp_target_free_shared(void* memory, int /*number*/) noexcept { std::free(memory); }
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

FERRY_UNSUPPORTED(__tgt_interop_init, "the interop construct")
FERRY_UNSUPPORTED(__tgt_interop_use, "the interop construct")
FERRY_UNSUPPORTED(__tgt_interop_destroy, "the interop construct")
FERRY_UNSUPPORTED(__tgt_interop_get, "the interop construct")
FERRY_UNSUPPORTED(__tgt_activate_record_replay, "recording and replaying kernels")
FERRY_UNSUPPORTED(__tgt_target_kernel_replay, "recording and replaying kernels")
FERRY_UNSUPPORTED(__tgt_print_device_info, "this listing; use `ferry info`")
FERRY_UNSUPPORTED(ompx_dump_mapping_tables, "this listing; use `ferry run --log`")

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
