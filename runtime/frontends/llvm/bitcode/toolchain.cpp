#include "runtime/frontends/llvm/bitcode/toolchain.hpp"

#include <algorithm>
#include <string_view>

#include "runtime/base/error.hpp"
#include "runtime/base/values.hpp"
#include "runtime/binary/mapped_file.hpp"
#include "runtime/frontends/llvm/bitcode/identity.hpp"

namespace ferry::clang::bitcode {
namespace {

using Paths = std::vector<std::filesystem::path>;

constexpr std::string_view helper_prefix = "ferry-llvm-";
constexpr unsigned oldest_architecture = 35;

/// Up to LLVM 19 there is one for each GPU, and a newer GPU takes the last.
Paths openmp_library_names(unsigned architecture) {
  Paths names{"libomptarget-nvptx.bc", "nvptx64-nvidia-cuda/libomptarget-nvptx.bc"};
  for (; architecture >= oldest_architecture; --architecture)
    names.emplace_back(text("libomptarget-nvptx-sm_{}.bc", architecture));
  return names;
}

template <class Predicate>
Library find_library(const Paths& directories, const Paths& names, Predicate fits) {
  for (const std::filesystem::path& directory : directories) {
    if (std::error_code ignored; !is_directory(directory, ignored)) continue;
    for (const std::filesystem::path& name : names) {
      const std::filesystem::path file = directory / name;
      if (fits(MappedFile(file.c_str()).bytes())) return {file, directories};
    }
  }
  return {{}, directories};
}

}  // namespace

std::vector<Helper> Toolchain::helpers() const {
  std::vector<Helper> found;
  for (const std::filesystem::path& directory : loader_.directories()) {
    std::error_code failure;
    for (std::filesystem::directory_iterator entry(directory, failure), end; entry != end;
         entry.increment(failure)) {
      const std::string name = entry->path().filename();
      if (!name.starts_with(helper_prefix)) continue;
      if (const auto version = parse_count(name.substr(helper_prefix.size())))
        found.push_back({*version, entry->path()});
    }
  }
  // Of two with one version, the first directory's is used.
  std::ranges::stable_sort(found, {}, &Helper::llvm_version);
  return found;
}

std::optional<std::string> Toolchain::obstacle(std::uint64_t llvm_version) const {
  const std::vector<Helper> all = helpers();
  if (all.empty()) {
    return "this Ferry was built without LLVM, which compiles bitcode (build Ferry with the "
           "development files of LLVM 19 or later, or the program with a CUDA toolkit and without "
           "-fopenmp-target-jit)";
  }
  if (all.back().llvm_version >= llvm_version) return {};
  return text(
      "LLVM {0} is newer than the LLVM {1} that this Ferry was built with, which cannot read its "
      "bitcode (use Clang {1}, or build Ferry with -DFERRY_LLVM_CONFIG=llvm-config-{0})",
      llvm_version, all.back().llvm_version);
}

Helper Toolchain::helper_for(std::uint64_t llvm_version) const {
  for (const Helper& helper : helpers()) {
    if (helper.llvm_version >= llvm_version) return helper;
  }
  throw Error("{}", obstacle(llvm_version).value_or("Ferry's files are changing"));
}

Library Toolchain::openmp_library(std::uint64_t llvm_version, unsigned architecture) const {
  Paths directories(settings_.bitcode_directories.begin(), settings_.bitcode_directories.end());
  if (directories.empty()) {
    directories.emplace_back(text("/usr/lib/llvm-{}/lib", llvm_version));
    const std::filesystem::path built_with = FERRY_LLVM_LIBRARIES;
    if (!built_with.empty() && built_with != directories.front())
      directories.insert(directories.begin(), built_with);
  }
  return find_library(directories, openmp_library_names(architecture), [&](auto bytes) {
    return is_bitcode(bytes) && identify(bytes).llvm_version == llvm_version;
  });
}

Library Toolchain::libdevice() const {
  Paths directories(settings_.bitcode_directories.begin(), settings_.bitcode_directories.end());
  const Paths toolkits = settings_.cuda_toolkit.empty()
                             ? Paths{"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"}
                             : Paths{settings_.cuda_toolkit};
  for (const std::filesystem::path& toolkit : toolkits)
    directories.push_back(toolkit / "nvvm/libdevice");
  return find_library(directories, {"libdevice.10.bc"}, is_bitcode);
}

}  // namespace ferry::clang::bitcode
