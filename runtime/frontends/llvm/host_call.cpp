#include "runtime/frontends/llvm/host_call.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>

#include "runtime/frontends/flang/league.hpp"
#include "runtime/frontends/llvm/helper_task.hpp"
#include "runtime/frontends/openmp/context.hpp"
#include "runtime/frontends/openmp/host_runtime.hpp"
#include "runtime/frontends/openmp/workers.hpp"

namespace ferry::clang {
namespace {

/// Fits the context of a FerryHostCall.
struct HostRequest {
  /// For a region without `teams` that has left the thread on which its limit was set; 0 is none.
  std::int32_t thread_limit;
  std::uint16_t device_number;
  bool starts_threads;
  bool wants_team_per_core;
};

/// A region starts as an initial thread, so it cannot run on one that is in a team, a league or a
/// final task. libomp's helpers, which carry out `nowait` constructs, are a team too.
bool has_team_to_hide() {
  static auto* const level = omp::libomp_function<int()>("omp_get_level");
  static auto* const teams = omp::libomp_function<int()>("omp_get_num_teams");
  static auto* const is_final = omp::libomp_function<int()>("omp_in_final");
  return level() > 0 || teams() > 1 || is_final() != 0;
}

/// Clang sets a `thread_limit` on the caller's task before it calls.
std::int32_t callers_thread_limit(const KernelArguments& arguments) {
  static auto* const limit = omp::libomp_function<int()>("omp_get_thread_limit");
  const bool has_teams = arguments.teams[0] == 0 || arguments.teams[0] > 1;
  if (has_teams || arguments.threads[0] <= 0) return 0;
  return limit() == std::numeric_limits<int>::max() ? 0 : limit();
}

/// Left to itself libomp makes one team, which is one core unless the team starts threads.
void ask_for_a_team_per_core() {
  static auto* const cores = omp::libomp_function<int()>("omp_get_max_threads");
  static auto* const most_teams = omp::libomp_function<int()>("omp_get_max_teams");
  static auto* const ask_for =
      omp::libomp_function<void(void*, int, int, int)>("__kmpc_push_num_teams");
  static const int processors = omp::libomp_function<int()>("omp_get_num_procs")();
  if (most_teams() <= 0) ask_for(nullptr, libomp_thread(), std::min(cores(), processors), 1);
}

void run_on_host_device(void (*kernel)(void*), void* kernel_data, std::uint64_t context) {
  const auto request = std::bit_cast<HostRequest>(context);
  static auto* const parallel = omp::libomp_function<omp::Parallel>("GOMP_parallel");
  if (request.starts_threads) omp::prepare_workers(parallel);
  if (request.wants_team_per_core) ask_for_a_team_per_core();
  std::optional<ThreadLimit> limit;
  if (request.thread_limit > 0) limit.emplace(request.thread_limit);
  omp::run_region(kernel, kernel_data, request.device_number);
}

}  // namespace

FerryHostCall host_call_for(const Device& device, const Convention& convention,
                            const KernelArguments& arguments) {
  const bool moves = has_team_to_hide();
  if (convention.is_flangs())
    return flang::host_call_for(device.number(), {convention.starts_threads, moves}, arguments);
  // A caller that is in a team shares the cores with the others.
  const bool has_open_teams = arguments.teams[0] == 0 && arguments.threads[0] == 0 && !moves &&
                              (arguments.flags & flag_nowait) == 0;
  const bool has_team_per_core = has_open_teams && !convention.starts_threads;
  const HostRequest request{
      .thread_limit = moves ? callers_thread_limit(arguments) : 0,
      .device_number = static_cast<std::uint16_t>(device.number()),
      .starts_threads = convention.starts_threads || has_team_per_core || arguments.teams[0] > 1,
      .wants_team_per_core = has_team_per_core};
  return {.function = nullptr,
          .wrapper = run_on_host_device,
          .context = std::bit_cast<std::uint64_t>(request),
          .own_thread = moves ? 1U : 0U};
}

}  // namespace ferry::clang
