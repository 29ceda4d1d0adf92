// What GCC or Clang has put into a file for offloading. The file is only read, never run.
#pragma once

#include <ferry/plugin.h>

#include <string>
#include <vector>

#include "runtime/binary/elf_view.hpp"

namespace ferry::cli {

struct OffloadImage {
  /// "GCC" or "Clang".
  std::string compiler;
  /// "PTX", "cubin", "bitcode", "x86-64 code", or what else it is.
  std::string kind;
  std::string architecture;
  /// They point into the file.
  std::vector<FerryBytes> parts;
  FerryImageFormat format = FERRY_IMAGE_ELF;
  /// Of bitcode: "LLVM19.1.7".
  std::string producer{};

  [[nodiscard]] FerryImageSource source() const {
    return {format, static_cast<std::uint32_t>(parts.size()), parts.data()};
  }
};

struct OffloadGlobal {
  std::string name;
  std::uint64_t bytes;
};

struct OffloadContents {
  std::vector<OffloadImage> images;
  std::vector<std::string> kernels;
  std::vector<OffloadGlobal> globals;
  /// GCC's regions can run on the host device without an image.
  bool has_gcc_regions = false;
  bool requires_shared_memory = false;
};

/// Throws if the file is not a whole, linked x86-64 executable or library.
OffloadContents read_offload_contents(std::span<const std::byte> bytes);

}  // namespace ferry::cli
