// llvm-helper/main.cpp describes the helper's arguments and its reply, which is what the cache
// keeps.
#include "runtime/frontends/llvm/bitcode/compile.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string_view>

#include "cache/cached_code.hpp"
#include "runtime/base/error.hpp"
#include "runtime/base/values.hpp"
#include "runtime/binary/mapped_file.hpp"
#include "runtime/frontends/llvm/bitcode/helper_process.hpp"
#include "runtime/frontends/llvm/bitcode/identity.hpp"

namespace ferry::clang::bitcode {
namespace {

constexpr std::string_view libdevice_prefix = "__nv_";

struct Reply {
  Ptx ptx;
  std::vector<std::string> undefined;
};

/// Nothing unless it is whole.
std::optional<Reply> parse_reply(const std::vector<char>& bytes) {
  Reply reply;
  std::string_view rest(bytes.data(), bytes.size());
  for (std::size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
    const std::string_view line = rest.substr(0, end);
    rest.remove_prefix(end + 1);
    const std::string_view kind = line.substr(0, line.find(' '));
    const std::string value(trimmed(line.substr(kind.size())));
    if (kind == "ptx") {
      if (parse_count(value) != rest.size()) break;
      reply.ptx.text = rest;
      return reply;
    }
    if (kind == "undefined") {
      reply.undefined.push_back(value);
    } else {
      reply.ptx.variables.push_back({value, kind == "weak"});
    }
  }
  return {};
}

/// 126 for "CUDA Driver 12.6"; 0 if it does not say.
std::uint64_t cuda_version(const FerryDeviceInfo& device) {
  const std::vector<std::string> numbers = split(split(device.driver, ' ').back(), '.');
  if (numbers.size() != 2) return 0;
  return (10 * parse_count(numbers[0]).value_or(0)) +
         std::min<std::uint64_t>(parse_count(numbers[1]).value_or(0), 9);
}

/// As the source spells it.
std::string source_name(const std::string& symbol) {
  if (symbol.starts_with(libdevice_prefix)) return symbol.substr(libdevice_prefix.size());
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return demangled != nullptr ? demangled.get() : symbol;
}

std::string list_of(const std::vector<std::string>& symbols) {
  constexpr std::size_t most = 6;
  std::string list;
  for (std::size_t index = 0; index < std::min(symbols.size(), most); ++index)
    list += (index == 0 ? "" : ", ") + in_quotes(source_name(symbols[index]));
  return symbols.size() > most ? text("{} and {} more", list, symbols.size() - most) : list;
}

std::string places_of(const Library& library) {
  std::string places;
  for (const std::filesystem::path& directory : library.directories)
    places += (places.empty() ? "" : " or ") + in_quotes(directory.native());
  return places;
}

class Compilation {
 public:
  Compilation(std::span<const std::byte> image, const FerryDeviceInfo& device,
              const Toolchain& toolchain)
      : image_(image),
        device_(device),
        settings_(toolchain.settings()),
        llvm_version_(identify(image).llvm_version),
        helper_(toolchain.helper_for(llvm_version_)),
        openmp_(toolchain.openmp_library(llvm_version_, sm_number(device.architecture))),
        libdevice_(toolchain.libdevice()) {}

  /// The key has the files' contents and not their paths or times, which differ between nodes.
  [[nodiscard]] CachedCode cache_entry() const {
    const std::array files{MappedFile(helper_.path.c_str()), MappedFile(openmp_.file.c_str()),
                           MappedFile(libdevice_.file.c_str())};
    std::vector<FerryBytes> inputs{{image_.data(), image_.size()}};
    for (const MappedFile& file : files)
      inputs.push_back({file.bytes().data(), file.bytes().size()});
    return {
        settings_.cache_directory, CachedCode::Kind::ptx, inputs,
        text("{} {} -O{}", device_.architecture, cuda_version(device_), settings_.bitcode_level)};
  }

  /// Returns a reply that has PTX.
  [[nodiscard]] std::vector<char> run() const {
    HelperOutcome outcome =
        run_helper({helper_.path, std::to_string(sm_number(device_.architecture)),
                    std::to_string(cuda_version(device_)), std::to_string(settings_.bitcode_level),
                    std::to_string(llvm_version_), openmp_.file, libdevice_.file},
                   image_);
    const std::optional<Reply> reply = parse_reply(outcome.output);
    if (!reply) {
      throw Error("LLVM {} could not compile the program's bitcode for {}: {}",
                  helper_.llvm_version, device_.architecture, outcome.complaint);
    }
    if (!reply->undefined.empty()) throw link_error(reply->undefined);
    return std::move(outcome.output);
  }

 private:
  [[nodiscard]] Error link_error(std::vector<std::string> undefined) const {
    const auto is_openmps = [](const std::string& name) { return name.starts_with("__kmpc_"); };
    if (openmp_.file.empty() && std::ranges::any_of(undefined, is_openmps)) {
      return Error(
          "the program's bitcode was built with -nogpulib, so it needs LLVM {0}'s OpenMP library "
          "for GPUs, but there is no libomptarget-nvptx*.bc of that version in {1}; install it "
          "(Debian's libomp-{0}-dev), or name its directory in FERRY_BITCODE_PATH",
          llvm_version_, places_of(openmp_));
    }
    const auto is_math = [](const std::string& name) { return name.starts_with(libdevice_prefix); };
    if (libdevice_.file.empty() && std::ranges::any_of(undefined, is_math)) {
      std::erase_if(undefined, std::not_fn(is_math));
      return Error(
          "the program's GPU code calls {}, which needs the CUDA toolkit's libdevice, but there is "
          "no "
          "libdevice.10.bc in {}; install a toolkit and name it in CUDA_HOME, or use the host "
          "device",
          list_of(undefined), places_of(libdevice_));
    }
    return Error(
        "the program's GPU code uses {}, which nothing defines for the GPU; what is your own needs "
        "`declare target`, in a file that is compiled with the same offload flags",
        list_of(undefined));
  }

  std::span<const std::byte> image_;
  const FerryDeviceInfo& device_;
  const Settings& settings_;
  std::uint64_t llvm_version_;
  Helper helper_;
  Library openmp_;
  Library libdevice_;
};

}  // namespace

Ptx compile(std::span<const std::byte> image, const FerryDeviceInfo& device,
            const Toolchain& toolchain) {
  const Compilation compilation(image, device, toolchain);
  bool was_cached = true;
  std::optional<Reply> reply = parse_reply(compilation.cache_entry().read_or_make([&] {
    was_cached = false;
    return compilation.run();
  }));
  if (!reply)
    throw Error("the kernel cache has a foreign file; empty {}",
                in_quotes(toolchain.settings().cache_directory));
  reply->ptx.was_cached = was_cached;
  return std::move(reply->ptx);
}

}  // namespace ferry::clang::bitcode
