// The calls that -fsanitize=thread makes the compilers emit. Clang 19's leaves the elements of
// local arrays out, so its accesses come from -fsanitize-coverage instead.
#include <cstring>

#include "runtime/check/listener.hpp"
#include "runtime/check/shadow/access.hpp"
#include "runtime/check/shadow/code.hpp"
#include "runtime/check/shadow/lifetimes.hpp"
#include "runtime/check/shadow/tasks.hpp"
#include "runtime/source/stack_frames.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the hooks are global.
using check::Kind;
using check::thread;

namespace {

/// A thread that comes from the OpenMP runtime's pool, or a queue's, may be working for a kernel.
[[gnu::noinline]] void find_side() {
  thread.leave_kernel();
  const check::Records& all = check::records();
  if (!all.kernel_is_running.load() || !all.questions.is_in_kernel()) return;
  const check::InChecker own;
  thread.enter_kernel(all.kernels_work.load(), own_stack(), all.launchers_frames);
}

}  // namespace

#define FERRY_CALLER __builtin_return_address(0)
#define FERRY_ACCESS_HOOKS(on_read, on_write, Word)                                           \
  void on_read(const void* address) { check::on_access<Word, false>(address, FERRY_CALLER); } \
  void on_write(const void* address) { check::on_access<Word, true>(address, FERRY_CALLER); }
// As one, since half of a `long double` or of a struct may be padding.
#define FERRY_WIDE_ACCESS_HOOKS(on_read, on_write)                                              \
  void on_read(const void* address) { check::on_range(address, 16, Kind::read, FERRY_CALLER); } \
  void on_write(const void* address) { check::on_range(address, 16, Kind::write, FERRY_CALLER); }

extern "C" {

FERRY_ACCESS_HOOKS(__tsan_read1, __tsan_write1, std::uint8_t)
FERRY_ACCESS_HOOKS(__tsan_read2, __tsan_write2, std::uint16_t)
FERRY_ACCESS_HOOKS(__tsan_read4, __tsan_write4, std::uint32_t)
FERRY_ACCESS_HOOKS(__tsan_read8, __tsan_write8, std::uint64_t)
FERRY_WIDE_ACCESS_HOOKS(__tsan_read16, __tsan_write16)
FERRY_ACCESS_HOOKS(__sanitizer_cov_load1, __sanitizer_cov_store1, std::uint8_t)
FERRY_ACCESS_HOOKS(__sanitizer_cov_load2, __sanitizer_cov_store2, std::uint16_t)
FERRY_ACCESS_HOOKS(__sanitizer_cov_load4, __sanitizer_cov_store4, std::uint32_t)
FERRY_ACCESS_HOOKS(__sanitizer_cov_load8, __sanitizer_cov_store8, std::uint64_t)
FERRY_WIDE_ACCESS_HOOKS(__sanitizer_cov_load16, __sanitizer_cov_store16)

void __tsan_read_range(const void* address, std::size_t bytes) {
  if (bytes > 0)
    check::examine_aggregate(HostRange::of(address, bytes), host_address(FERRY_CALLER));
}
void __tsan_write_range(const void* address, std::size_t bytes) {
  check::on_range(address, bytes, Kind::write, FERRY_CALLER);
}

// A mapped object's virtual functions are the host's, which only a GPU minds.
void __tsan_vptr_read(const void* /*address*/) {}
void __tsan_vptr_update(const void* address, const void* /*value*/) {
  check::on_access<std::uint64_t, true>(address, FERRY_CALLER);
}

void __tsan_init() {
  check::start();
  const check::InChecker own;

  check::note_instrumented_code(host_address(FERRY_CALLER));
}

void __tsan_func_entry(const void* caller) {
  if (++thread.depth == 1 && !thread.is_launching) find_side();
  if (check::is_openmp_runtime(host_address(caller)) && !thread.in_kernel)
    check::begin_outlined_function();
}

void __tsan_func_exit() {
  if (thread.depth == thread.task_depth && thread.depth != 0) check::end_outlined_function();
  --thread.depth;
  // The frame pointer of the function that is ending, which `ferry cc` has made it keep.
  const HostAddress top = *static_cast<const HostAddress*>(__builtin_frame_address(0));
  if (top > thread.lowest_marked) check::on_frame_end(top);
}

// What libraries' headers tell the real sanitizer.
#define FERRY_IGNORED(name) \
  void name() {}
FERRY_IGNORED(__tsan_acquire)
FERRY_IGNORED(__tsan_release)
FERRY_IGNORED(__tsan_ignore_thread_begin)
FERRY_IGNORED(__tsan_ignore_thread_end)
FERRY_IGNORED(__tsan_mutex_create)
FERRY_IGNORED(__tsan_mutex_destroy)
FERRY_IGNORED(__tsan_mutex_pre_lock)
FERRY_IGNORED(__tsan_mutex_post_lock)
FERRY_IGNORED(__tsan_mutex_pre_unlock)
FERRY_IGNORED(__tsan_mutex_post_unlock)
FERRY_IGNORED(__tsan_mutex_pre_signal)
FERRY_IGNORED(__tsan_mutex_post_signal)

}  // extern "C"
