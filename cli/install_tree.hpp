// Where the rest of Ferry is. It is found from the executable, so the tree can be moved.
#pragma once

#include <filesystem>

namespace ferry::cli {

struct InstallTree {
  static InstallTree locate() {
    const std::filesystem::path bin = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    return {(bin / FERRY_BIN_TO_LIB).lexically_normal(),
            (bin / FERRY_BIN_TO_INCLUDE).lexically_normal()};
  }

  std::filesystem::path libraries;
  std::filesystem::path headers;

  [[nodiscard]] std::filesystem::path plugins() const { return libraries / "ferry"; }
  /// Empty libraries that take libomptarget's place, for the loader and for the linker.
  [[nodiscard]] std::filesystem::path stubs() const { return libraries / "ferry" / "stubs"; }
};

}  // namespace ferry::cli
