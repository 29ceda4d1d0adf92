// What an installed Flang has, and what it lacks, for building OpenMP target programs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace ferry::cli {

class FlangInstallation {
 public:
  /// Asks the compiler, which may be a wrapper.
  explicit FlangInstallation(const std::string& compiler);

  /// These throw if it cannot build for that device.
  void require_host_device() const;
  void require_gpu_library() const;

  /// If it has no libomp of its own, the directory with that of the newest LLVM beside it. Debian
  /// installs only one version's at a time.
  [[nodiscard]] std::optional<std::filesystem::path> borrowed_libomp() const;

 private:
  [[nodiscard]] bool has_library(const std::filesystem::path& name) const;

  std::filesystem::path libraries_;
  std::uint64_t version_;
};

}  // namespace ferry::cli
