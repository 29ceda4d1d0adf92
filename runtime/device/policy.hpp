// What differs between the host device and a GPU, or with the settings. It is chosen once, as the
// device opens; the parts ask this, and not what kind of device they serve.
#pragma once

#include <cstddef>

#include "mapping/layout.hpp"
#include "runtime/device/backend/backend.hpp"
#include "runtime/settings/settings.hpp"

namespace ferry {

struct Policy {
  static Policy of(const Backend& backend, const Settings& settings);

  // Where each copy is a costly call across a bus.
  bool holds_writes = false;
  bool keeps_tables = false;
  bool lands_downloads = false;
  bool pipes_large_copies = false;
  /// Evicted data that the next kernel is expected to need is fetched while this one runs.
  bool prefetches = false;

  // Where the device's memory and code are the host's.
  bool packs_in_place = false;
  bool watches_scalars = false;
  bool notes_kernel_functions = false;

  // With the checker, which must see each piece of work end before the next begins.
  bool all_streams_block = false;
  Spacing spacing = Spacing::tight;

  /// A blocking call's work is done as soon as the plugin has it.
  bool finishes_at_once = false;
  /// Queued calls wait for their work too.
  bool every_call_waits = false;
  /// Whether it matters which device addresses the program has learnt.
  bool notes_exposure = false;
  bool tunes = false;
  bool reports_leftovers = false;
  /// How much released memory the host may leave behind it, as it runs ahead of the queues.
  std::size_t most_deferred_bytes = 0;
};

}  // namespace ferry
