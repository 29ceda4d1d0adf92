#include "runtime/device/policy.hpp"

#include <algorithm>

#include "runtime/events/checker.hpp"

namespace ferry {

Policy Policy::of(const Backend& backend, const Settings& settings) {
  const bool is_gpu = backend.is_discrete();
  const bool is_checked = checker != nullptr;
  const bool finishes_at_once = backend.info().finishes_at_once != 0;
  constexpr std::size_t usual_deferred_bytes = std::size_t{1} << 30U;
  return {
      .holds_writes = is_gpu && !settings.oversubscribe && !settings.blocking,
      .keeps_tables = is_gpu && !is_checked,
      .lands_downloads = is_gpu,
      .pipes_large_copies = is_gpu,
      .prefetches = is_gpu,
      .packs_in_place = !is_gpu && finishes_at_once,
      // On a GPU a copy to the host's stack holds the caller up, so it overwrites nothing newer.
      .watches_scalars = !is_gpu,
      .notes_kernel_functions = !is_gpu,
      .all_streams_block = is_checked,
      .spacing = is_checked ? Spacing::guarded : Spacing::tight,
      .finishes_at_once = finishes_at_once,
      .every_call_waits = settings.blocking,
      .notes_exposure = is_gpu || settings.oversubscribe,
      .tunes = settings.tune && backend.abilities().stamps,
      .reports_leftovers = settings.log >= LogLevel::operations,
      // That must cover the soft stacks of several queues, or GCC's `nowait` kernels take turns.
      .most_deferred_bytes =
          std::max(usual_deferred_bytes, is_gpu ? backend.info().memory_bytes / 4 : 0),
  };
}

}  // namespace ferry
