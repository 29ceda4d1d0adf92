#include "cli/flang_installation.hpp"

#include "cli/process.hpp"
#include "runtime/base/error.hpp"
#include "runtime/base/values.hpp"

namespace ferry::cli {

FlangInstallation::FlangInstallation(const std::string& compiler) {
  // PREFIX/lib/clang/VERSION
  const std::filesystem::path resources =
      split(output_of({compiler, "-print-resource-dir"}), '\n').front();
  libraries_ = resources.parent_path().parent_path();
  version_ = parse_count(resources.filename().native()).value_or(0);
}

void FlangInstallation::require_host_device() const {
  // Earlier ones call other functions of the device library, and count iterations differently.
  if (version_ < 22) throw Error("the host device needs Flang 22; this one is older");
}

void FlangInstallation::require_gpu_library() const {
  if (has_library("nvptx64-nvidia-cuda/libompdevice.a")) return;
  throw Error(
      "this Flang cannot build for a GPU: it needs its own LLVM's device library, {}; try "
      "--device host, or name --offload-arch yourself if the library is elsewhere",
      in_quotes((libraries_ / "nvptx64-nvidia-cuda/libompdevice.a").native()));
}

std::optional<std::filesystem::path> FlangInstallation::borrowed_libomp() const {
  if (has_library("libomp.so")) return {};
  std::optional<std::filesystem::path> newest;
  std::error_code ignored;
  for (const auto& prefix :
       std::filesystem::directory_iterator(libraries_.parent_path().parent_path(), ignored)) {
    const std::filesystem::path libraries = prefix.path() / "lib";
    if (prefix.path().filename().native().starts_with("llvm-") &&
        exists(libraries / "libomp.so", ignored) && libraries > newest) {
      newest = libraries;
    }
  }
  return newest;
}

bool FlangInstallation::has_library(const std::filesystem::path& name) const {
  std::error_code ignored;
  return exists(libraries_ / name, ignored);
}

}  // namespace ferry::cli
