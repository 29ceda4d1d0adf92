#include "runtime/frontends/gcc/target_region.hpp"

#include <algorithm>
#include <limits>

#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/gcc/host/host_region.hpp"
#include "runtime/frontends/gcc/host/host_teams.hpp"
#include "runtime/frontends/gcc/ptx_program.hpp"
#include "runtime/frontends/gcc/region_construct.hpp"

namespace ferry::gcc {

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
  const LeagueBounds bounds = platform().settings().league_bounds_of(device.number());

  if (device.info().runs_host_code != 0) {
    CallConstruct construct = construct_of_region(device, function, maps, Language::openmp);
    const auto facts = examine_region(function);
    const FerryHostCall call = openmp_host_call(
        function, device.number(), std::max(wanted.threads, wanted.thread_bound(bounds)),
        facts->starts_threads, queue);
    return run_host_region(device, *construct, *facts, call, "OpenMP region", queue);
  }

  const Kernel& kernel = kernel_for(device, function);
  const OpenmpShape shape = choose_openmp_shape(wanted, kernel.info, device.info(),
                                                device.user_memory().capacity(), bounds);
  static constexpr Construct::ScratchUse stacks{"the stacks of GCC's OpenMP threads, 128 KiB each",
                                                "fewer threads, with thread_limit; or more memory"};
  CallConstruct construct =
      construct_of_region(device, function, maps, Language::openmp, shape.stack_bytes(),
                          [&](Construct& decoded, DecoderNotes* /*notes*/) {
                            decoded.scratch_use = &stacks;
                            decoded.pass(Argument::scratch(shape.stack_bytes()));
                            decoded.pass(Argument::literal(soft_stack_bytes));
                          });
  const auto& convention = std::any_cast<const Convention&>(kernel.convention);
  // The device's libgomp keeps the numbers of teams and threads in variables of the whole image.
  Launch launch{.name = kernel.name, .turns = convention.turns};
  launch.request.kernel = kernel.handle;
  launch.request.shared_bytes = convention.openmp_shared_bytes;
  set_shape(launch.request, {shape.teams, 1, 1}, {device.info().warp_size, shape.threads, 1});
  // There are stacks for no more teams.
  if (wanted.teams == 0) launch.leeway = {shape.teams, work_of(*construct)};
  device.run(*construct, launch, queue);
}

}  // namespace ferry::gcc
