#include "runtime/frontends/llvm/host_call.hpp"

#include <algorithm>

#include "runtime/frontends/openmp/context.hpp"
#include "runtime/frontends/openmp/host_runtime.hpp"

namespace ferry::clang {
namespace {

/// libomp 19 can hang in the reduction of a `teams` construct on one of its helper threads, so such
/// a region must move to another. Its result would be mapped `from`. A region with one team stays,
/// since its `thread_limit` is set on that thread.
bool may_reduce_on_helper_thread(const KernelArguments& arguments) {
  const bool has_teams = arguments.teams[0] == 0 || arguments.teams[0] > 1;
  return has_teams && (arguments.flags & flag_nowait) != 0 &&
         std::ranges::any_of(std::span(arguments.types, arguments.count),
                             [](std::uint64_t type) { return (type & map_bit::from) != 0; });
}

/// Left to itself libomp makes one team, which is one core unless the team starts threads.
void run_with_a_team_per_core(void (*kernel)(void*), void* kernel_data, std::uint64_t number) {
  static auto* const level = omp::host_function<int()>("omp_get_level");
  static auto* const cores = omp::host_function<int()>("omp_get_max_threads");
  static auto* const most_teams = omp::host_function<int()>("omp_get_max_teams");
  static auto* const thread = omp::host_function<int(void*)>("__kmpc_global_thread_num");
  static auto* const ask_for =
      omp::host_function<void(void*, int, int, int)>("__kmpc_push_num_teams");
  static const int processors = omp::host_function<int()>("omp_get_num_procs")();
  if (level() == 0 && most_teams() <= 0)
    ask_for(nullptr, thread(nullptr), std::min(cores(), processors), 1);
  omp::run_region(kernel, kernel_data, number);
}

}  // namespace

FerryHostCall host_call_for(const Device& device, const Convention& convention,
                            const KernelArguments& arguments) {
  const bool open_teams =
      arguments.teams[0] == 0 && arguments.threads[0] == 0 && (arguments.flags & flag_nowait) == 0;
  return {.function = nullptr,
          .wrapper =
              open_teams && !convention.starts_threads ? run_with_a_team_per_core : omp::run_region,
          .context = static_cast<std::uint64_t>(device.number()),
          .own_thread = may_reduce_on_helper_thread(arguments) ? 1U : 0U};
}

}  // namespace ferry::clang
