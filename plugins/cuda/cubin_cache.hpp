// Linked PTX, kept on disk. The driver caches what it compiles from each object, where its own
// cache is on at all, but links them again in every run. docs/performance.md has the file format.
#pragma once

#include <ferry/plugin.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace ferry::cuda {

/// One file of the cache. Nothing here fails: without the file, the PTX is linked again.
class CachedCubin {
 public:
  /// `toolchain` is all else that the result depends on. With an empty `directory` there is no
  /// cache.
  CachedCubin(const std::filesystem::path& directory, std::span<const FerryBytes> objects,
              std::string_view toolchain);

  /// Empty unless the file is whole, and nobody else could have written it.
  [[nodiscard]] std::vector<char> read() const;
  /// Others see the old file or the new one. The least recently used go if they exceed
  /// `most_bytes`.
  void write(std::span<const char> cubin, std::uint64_t most_bytes = std::uint64_t{1} << 30U) const;

 private:
  std::array<std::uint64_t, 2> key_{};
  std::filesystem::path path_;
};

}  // namespace ferry::cuda
