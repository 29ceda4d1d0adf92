// Finds, loads and vets plugins. A plugin that cannot be used is a value that says why.
#pragma once

#include <ferry/plugin.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mapping/address.hpp"
#include "runtime/settings/settings.hpp"

namespace ferry {

enum class PluginState : std::uint8_t { ready, missing, no_devices, too_old, too_new, broken };

/// Its library is never unloaded.
struct Plugin {
  /// That of its devices. The CUDA plugin also serves as "virtual".
  std::string name;
  std::filesystem::path path{};
  PluginState state = PluginState::missing;
  /// Empty if it is ready.
  std::string problem{};
  /// Ferry's copy, in which operations beyond the plugin's own table are null.
  FerryPlugin table{};
  std::vector<FerryDeviceInfo> devices{};

  /// Why the device cannot run the image; nothing if it can.
  [[nodiscard]] std::optional<std::string> reject(int ordinal, const FerryImageSource& image) const;
  /// The range is about to be unmapped, so no device may touch the adopted variables in it again.
  void abandon_variables(HostRange range) const;
};

class PluginLoader {
 public:
  /// Looks in the directories that the settings name, then in `installed`.
  PluginLoader(const Settings& settings, const std::filesystem::path& installed);

  [[nodiscard]] Plugin load(const std::string& name) const;
  /// Ferry's own plugins, whether they are there or not, then any others.
  [[nodiscard]] std::vector<std::string> names() const;
  /// The first of the directories' files with that name; empty if there is none.
  [[nodiscard]] std::filesystem::path find(std::string_view file) const;
  [[nodiscard]] const std::vector<std::filesystem::path>& directories() const {
    return directories_;
  }

 private:
  [[nodiscard]] std::string absence_of(std::string_view file) const;

  std::vector<std::filesystem::path> directories_;
  FerryPluginOptions options_;
  std::string cache_directory_;
};

}  // namespace ferry
