// Which devices a program gets: those that were asked for, or else a GPU if it has code for one or
// has asked for one itself.
#pragma once

#include <vector>

#include "runtime/device/backend/plugin.hpp"
#include "runtime/device/launch/program.hpp"

namespace ferry {

struct Selection {
  Plugin plugin;
  /// The plugin's ordinals, by the device numbers that the program sees.
  std::vector<int> ordinals;
};

/// Throws if a device that was asked for is missing, or if a GPU is there and cannot be used.
Selection select_devices(const Settings& settings, const PluginLoader& loader,
                         const ProgramRegistry::Programs& programs, bool asked_for_gpu);

}  // namespace ferry
