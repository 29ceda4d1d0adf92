// The words for a race: the element, the two threads in the program's terms, and the mend.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/check/report/findings.hpp"
#include "runtime/events/gpu_watcher.hpp"

namespace ferry::check::gpu {

enum class Mistake : std::uint8_t {
  unreduced_scalar,
  unordered_scalar,
  unguarded_update,
  shared_scratch,
  dependence,
  missing_barrier,
  outside_lock,
  different_locks,
  beside_atomic,
  equal_writes,
};

/// The access that is blamed is the later one. Call it on the thread that launched the kernel.
RaceWords describe_race(GpuWatcher::Model model, const GpuWatcher::Race& race, Mistake mistake,
                        const std::optional<Mapped>& mapping);

}  // namespace ferry::check::gpu
