// The device memory routines that run as tasks. What can be refused is refused before the task is
// made.
#include <dlfcn.h>

#include <array>
#include <cerrno>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/events/checker.hpp"
#include "runtime/frontends/gcc/tasks/host_tasks.hpp"
#include "runtime/frontends/llvm/helper_task.hpp"
#include "runtime/frontends/openmp/context.hpp"
#include "runtime/frontends/openmp/host_runtime.hpp"
#include "runtime/frontends/openmp/memory_api.hpp"
#include "runtime/source/fatal.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.

namespace {

using Work = std::function<void()>;

/// libgomp's omp_depend_t is two words.
void run_on_libgomp(Work work, int count, void* objects) {
  std::vector<void*> depend{nullptr, to_pointer(static_cast<HostAddress>(count)), nullptr, nullptr,
                            nullptr};
  for (std::ptrdiff_t index = 0; index < count; ++index)
    depend.push_back(static_cast<void*>(static_cast<void**>(objects) + (2 * index)));
  void** dependences = count > 0 ? depend.data() : nullptr;
  gcc::note_host_task(dependences);
  auto* owned = new Work(std::move(work));
  const auto body = [](void* data) { (*std::unique_ptr<Work>(*static_cast<Work**>(data)))(); };
  gcc::run_as_task(body, static_cast<void*>(&owned), sizeof(void*), true, dependences);
}

void run_as_task(const EntryPoint& name, int count, void* objects, Work work) {
  fatal_on_error(name, [&] {
    if (count > 0 && checker != nullptr) checker->wait_for_children();
    static const bool has_libomp = dlsym(RTLD_DEFAULT, "__kmpc_omp_task_with_deps") != nullptr;
    static const bool has_libgomp = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD) != nullptr;
    if (!has_libomp) return run_on_libgomp(std::move(work), count, objects);
    if (!has_libgomp) return clang::run_on_helper_thread(std::move(work), count, objects);
    // The objects could be either runtime's. Waiting for all child tasks covers them.
    if (count > 0) omp::host_function<void()>("GOMP_taskwait")();
    work();
  });
}

bool are_valid(int to_number, int from_number, int count, const void* objects) {
  return count >= 0 && (count == 0 || objects != nullptr) &&
         fatal_on_error("omp_target_memcpy_async",
                        [&] { return omp::is_valid(to_number) && omp::is_valid(from_number); });
}

/// Nobody is left to take the result.
void insist(const EntryPoint& name, int result) {
  if (result != 0) die(name, "the copy's sizes or addresses are not valid");
}

}  // namespace

extern "C" {

int omp_target_memcpy_async(void* to, const void* from, std::size_t bytes, std::size_t to_offset,
                            std::size_t from_offset, int to_number, int from_number, int count,
                            void* objects) noexcept {
  if (!are_valid(to_number, from_number, count, objects)) return EINVAL;
  if (bytes > 0 && (to == nullptr || from == nullptr || !HostRange{0, bytes}.valid()))
    return EINVAL;
  to_number = omp::resolved(to_number);
  from_number = omp::resolved(from_number);
  run_as_task(__func__, count, objects, [=] {
    omp_target_memcpy(to, from, bytes, to_offset, from_offset, to_number, from_number);
  });
  return 0;
}

int omp_target_memcpy_rect_async(void* to, const void* from, std::size_t element_bytes, int rank,
                                 const std::size_t* volume, const std::size_t* to_offsets,
                                 const std::size_t* from_offsets, const std::size_t* to_extents,
                                 const std::size_t* from_extents, int to_number, int from_number,
                                 int count, void* objects) noexcept {
  if (to == nullptr || from == nullptr || rank < 1) {
    return omp_target_memcpy_rect(to, from, element_bytes, rank, volume, to_offsets, from_offsets,
                                  to_extents, from_extents, to_number, from_number);
  }
  if (!are_valid(to_number, from_number, count, objects)) return EINVAL;
  to_number = omp::resolved(to_number);
  from_number = omp::resolved(from_number);
  const auto kept = [rank](const std::size_t* values) {
    return std::vector(values, values + rank);
  };
  const std::array lists{kept(volume), kept(to_offsets), kept(from_offsets), kept(to_extents),
                         kept(from_extents)};
  run_as_task(__func__, count, objects, [=] {
    insist("omp_target_memcpy_rect_async",
           omp_target_memcpy_rect(to, from, element_bytes, rank, lists[0].data(), lists[1].data(),
                                  lists[2].data(), lists[3].data(), lists[4].data(), to_number,
                                  from_number));
  });
  return 0;
}

void* omp_target_memset_async(void* memory, int value, std::size_t bytes, int number, int count,
                              void* objects) noexcept {
  number = omp::resolved(number);
  run_as_task(__func__, count, objects, [=] { omp_target_memset(memory, value, bytes, number); });
  return memory;
}

}  // extern "C"
