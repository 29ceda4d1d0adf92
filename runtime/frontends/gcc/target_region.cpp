#include "runtime/frontends/gcc/target_region.hpp"

#include <algorithm>
#include <limits>

#include "runtime/base/error.hpp"
#include "runtime/frontends/gcc/host_region.hpp"
#include "runtime/frontends/gcc/host_tasks.hpp"
#include "runtime/frontends/gcc/ptx_program.hpp"
#include "runtime/frontends/openmp/context.hpp"
#include "runtime/frontends/openmp/host_runtime.hpp"

namespace ferry::gcc {
namespace {

/// Also resets the thread's team number and number of teams. A limit of 0 keeps the present one.
void start_one_team(std::uint32_t thread_limit) {
  static auto* const teams =
      omp::host_function<bool(unsigned, unsigned, unsigned, bool)>("GOMP_teams4");
  teams(1, 1, thread_limit, true);
}

struct HostRegion {
  void (*kernel)(void*);
  void* kernel_data;
  std::uint32_t device_number;
  std::uint32_t thread_limit;
};

/// libgomp keeps teams and limits in the thread and its task. So the region runs on the queue's
/// own thread, away from the host's parallel regions, and in a task whose settings end with it.
void run_isolated(void (*kernel)(void*), void* kernel_data, std::uint64_t context) {
  HostRegion region{kernel, kernel_data, static_cast<std::uint32_t>(context),
                    static_cast<std::uint32_t>(context >> 32U)};
  const auto body = [](void* data) {
    const auto& inner = *static_cast<const HostRegion*>(data);
    start_one_team(inner.thread_limit);
    omp::run_region(inner.kernel, inner.kernel_data, inner.device_number);
  };
  fatal_on_error("omp target", [&] { run_as_task(body, &region, sizeof region, false, nullptr); });
}

}  // namespace

OpenmpShape read_target_arguments(void* const* words) {
  constexpr std::intptr_t device_bits = 0x7f;
  constexpr std::intptr_t value_follows = 0x80;
  constexpr std::intptr_t no_teams_construct = -2;
  enum Identifier : std::uint8_t { num_teams = 1, thread_limit = 2 };

  OpenmpShape shape;
  while (words != nullptr && *words != nullptr) {
    const auto word = reinterpret_cast<std::intptr_t>(*words++);
    const std::intptr_t value =
        (word & value_follows) != 0 ? reinterpret_cast<std::intptr_t>(*words++) : word >> 16;
    if ((word & device_bits) != 0) continue;
    // -1 says that only the device can compute the value.
    const auto bound = static_cast<std::uint32_t>(
        std::clamp<std::intptr_t>(value, 0, std::numeric_limits<int>::max()));
    const auto identifier = static_cast<std::uint8_t>(word >> 8);
    if (identifier == num_teams) shape.teams = value == no_teams_construct ? 1 : bound;
    if (identifier == thread_limit) shape.threads = bound;
  }
  return shape;
}

void run_target_region(Device& device, void (*function)(void*), const MapList& maps,
                       OpenmpShape wanted, QueueChoice queue) {
  LocalConstruct construct(maps.count);
  decode(device, maps, Language::openmp, Directive::compute, *construct);
  construct->pass(Argument::table(0, static_cast<std::uint32_t>(maps.count)));

  if (device.info().runs_host_code != 0) {
    const FerryHostCall call{.function = reinterpret_cast<void (*)()>(function),
                             .wrapper = run_isolated,
                             .context = std::uint64_t{wanted.threads} << 32U |
                                        static_cast<std::uint32_t>(device.number()),
                             .own_thread = 1};
    return run_host_region(device, *construct, call, "OpenMP region", queue);
  }

  const Kernel& kernel = kernel_for(device, function);
  const OpenmpShape shape =
      choose_openmp_shape(wanted, kernel.info, device.info(), device.capacity());
  construct->pass(Argument::scratch(shape.stack_bytes()));
  construct->pass(Argument::literal(soft_stack_bytes));
  FerryLaunch launch{};
  launch.kernel = kernel.handle;
  set_shape(launch, {shape.teams, 1, 1}, {device.info().warp_size, shape.threads, 1});
  device.run(*construct, launch, kernel.name, queue);
}

}  // namespace ferry::gcc
