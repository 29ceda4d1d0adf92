// The kernel cache: what the driver has linked from PTX, and what LLVM has compiled from bitcode,
// kept on disk. The driver caches what it compiles from each object, where its own cache is on at
// all, but links them again in every run. docs/performance.md has the file format.
#pragma once

#include <ferry/plugin.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace ferry {

/// One file of the cache. Nothing here fails: without the file, the code is made again.
class CachedCode {
 public:
  enum class Kind : std::uint8_t { cubin, ptx };

  /// `toolchain` is all else that the result depends on. With an empty `directory` there is no
  /// cache.
  CachedCode(const std::filesystem::path& directory, Kind kind, std::span<const FerryBytes> inputs,
             std::string_view toolchain);

  /// Empty unless the file is whole, and nobody else could have written it.
  [[nodiscard]] std::vector<char> read() const;
  /// Others see the old file or the new one. The least recently used go if they exceed
  /// `most_bytes`.
  void write(std::span<const char> code, std::uint64_t most_bytes = std::uint64_t{1} << 30U) const;
  /// Of the threads and processes that miss the file together, one makes it while the others wait.
  /// They give up on it after `patience`, since it may have been stopped.
  [[nodiscard]] std::vector<char> read_or_make(
      const std::function<std::vector<char>()>& make,
      std::chrono::milliseconds patience = std::chrono::minutes(2)) const;

 private:
  std::array<std::uint64_t, 2> key_{};
  std::filesystem::path path_;
};

}  // namespace ferry
