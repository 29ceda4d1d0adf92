// The directives that only move data, for OpenACC and OpenMP alike.
#pragma once

#include <optional>

#include "runtime/device/device.hpp"
#include "runtime/frontends/gcc/decoder.hpp"

namespace ferry::gcc {

/// For enter data, exit data and update.
void move_data(Device& device, const MapList& maps, Language language, Directive directive,
               QueueChoice queue);

/// `device` is null for a region on the plain host. Hands use_device addresses back in `maps`.
void begin_data_region(Device* device, const MapList& maps, Language language);
struct OpenRegion {
  /// A number, since the device may be shut down before the region ends.
  std::optional<int> device;
  bool hands_back = false;
};
/// Throws if the thread has none.
OpenRegion innermost_data_region();

/// Where it began. Its end has no line of its own, and is often a tail call.
Site site_of_data_region();
/// GCC does not say which, so each thread keeps a stack of its open ones.
void end_data_region();

}  // namespace ferry::gcc
