#include "runtime/frontends/llvm/image_choice.hpp"

#include <optional>

#include "runtime/base/text.hpp"
#include "runtime/binary/elf_view.hpp"
#include "runtime/frontends/llvm/bitcode/identity.hpp"

namespace ferry::clang {
namespace {

std::span<const std::byte> bytes_of(FerryBytes image) {
  return {static_cast<const std::byte*>(image.data), image.size};
}

std::optional<std::string> reject_bitcode(const bitcode::Identity& identity, bool is_nvidia_device,
                                          const bitcode::Toolchain& toolchain) {
  if (identity.triple.empty()) return "its bitcode is damaged";
  if (!identity.is_for_nvidia()) {
    return text(
        "its image is bitcode for {}, and Ferry compiles bitcode only for NVIDIA's GPUs (leave "
        "-fopenmp-target-jit out)",
        in_quotes(identity.triple));
  }
  if (!is_nvidia_device) return "its image is for an NVIDIA GPU";
  if (const auto obstacle = toolchain.obstacle(identity.llvm_version))
    return text("its image is bitcode, but {}", *obstacle);
  return {};
}

/// Bitcode serves any GPU, but its source may have asked which one it was built for. The newest
/// that is not beyond the device comes first, and then the nearest that is.
long preference(unsigned built_for, unsigned device) {
  return built_for <= device ? long{built_for} : -long{built_for};
}

}  // namespace

bool is_for_nvidia(FerryBytes image) {
  const std::span bytes = bytes_of(image);
  return bitcode::is_bitcode(bytes) ? bitcode::identify(bytes).is_for_nvidia()
                                    : ElfView(bytes).header().e_machine == EM_CUDA;
}

ImageChoice choose_image(std::span<const FerryBytes> images, const Plugin& plugin, int ordinal,
                         const bitcode::Toolchain& toolchain) {
  const unsigned device =
      bitcode::sm_number(plugin.devices.at(static_cast<std::size_t>(ordinal)).architecture);
  ImageChoice choice{.obstacle = images.empty() ? "it has no image" : ""};
  long best = 0;
  for (const FerryBytes& image : images) {
    std::optional<std::string> reason;
    if (bitcode::is_bitcode(bytes_of(image))) {
      const bitcode::Identity identity = bitcode::identify(bytes_of(image));
      reason = reject_bitcode(identity, device != 0, toolchain);
      const long rank = preference(identity.architecture, device);
      if (!reason && (choice.image == nullptr || rank > best)) {
        choice.image = &image;
        best = rank;
      }
    } else {
      reason = plugin.reject(ordinal, {FERRY_IMAGE_ELF, 1, &image});
      if (!reason) return {&image};
    }
    if (reason && !choice.obstacle.ends_with(*reason))
      choice.obstacle += (choice.obstacle.empty() ? "" : "; ") + *reason;
  }
  return choice;
}

}  // namespace ferry::clang
