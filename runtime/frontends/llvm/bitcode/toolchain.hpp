// What this machine has for compiling bitcode images: Ferry's helper, which loads LLVM, and the
// libraries that Clang leaves out under -nogpulib.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runtime/device/backend/plugin.hpp"
#include "runtime/settings/settings.hpp"

namespace ferry::clang::bitcode {

struct Helper {
  std::uint64_t llvm_version;
  std::filesystem::path path;
};

struct Library {
  /// Empty if there is none.
  std::filesystem::path file;
  /// Where it was looked for.
  std::vector<std::filesystem::path> directories;
};

/// It refers to the settings and the loader, and looks at the disk each time that it is asked.
class Toolchain {
 public:
  Toolchain(const Settings& settings, const PluginLoader& loader)
      : settings_(settings), loader_(loader) {}

  [[nodiscard]] const Settings& settings() const { return settings_; }

  /// Those beside the plugins, oldest first.
  [[nodiscard]] std::vector<Helper> helpers() const;
  /// Why nothing here reads the bitcode of that version of LLVM; nothing if a helper does.
  [[nodiscard]] std::optional<std::string> obstacle(std::uint64_t llvm_version) const;
  /// The oldest that reads it. Throws the obstacle.
  [[nodiscard]] Helper helper_for(std::uint64_t llvm_version) const;

  /// That of the same version, since compiler and library change together.
  [[nodiscard]] Library openmp_library(std::uint64_t llvm_version, unsigned architecture) const;
  [[nodiscard]] Library libdevice() const;

 private:
  const Settings& settings_;
  const PluginLoader& loader_;
};

}  // namespace ferry::clang::bitcode
