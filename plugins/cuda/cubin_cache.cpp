#include "plugins/cuda/cubin_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <map>
#include <memory>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace ferry::cuda {
namespace {

namespace fs = std::filesystem;

struct Header {
  std::array<char, 8> magic{'F', 'e', 'r', 'r', 'y', 'P', 'T', 'X'};
  std::uint64_t format = 1;
  std::array<std::uint64_t, 2> key{};
  std::uint64_t bytes = 0;
  std::uint64_t checksum = 0;

  static Header of(std::array<std::uint64_t, 2> key, std::span<const char> cubin) {
    return {.key = key, .bytes = cubin.size(), .checksum = XXH3_64bits(cubin.data(), cubin.size())};
  }
  bool operator==(const Header&) const = default;
};

struct Closer {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, Closer>;

/// It holds code that is going to run.
bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool make_private_directory(const fs::path& directory) {
  std::error_code ignored;
  fs::create_directories(directory.parent_path(), ignored);
  mkdir(directory.c_str(), S_IRWXU);
  struct stat status{};
  return stat(directory.c_str(), &status) == 0 && is_private(status);
}

/// Also takes what a killed writer has left.
void remove_least_recent(const fs::path& directory, std::uint64_t most_bytes) {
  std::multimap<fs::file_time_type, std::pair<fs::path, std::uint64_t>, std::greater<>> files;
  std::error_code failure;
  for (fs::directory_iterator entry(directory, failure), end; entry != end;
       entry.increment(failure)) {
    if (entry->path().filename().native().find(".cubin") == std::string::npos) continue;
    const std::uint64_t bytes = entry->file_size(failure);
    if (!failure) files.emplace(entry->last_write_time(failure), std::pair{entry->path(), bytes});
  }
  std::uint64_t total = 0;
  for (const auto& [time, file] : files) {
    total += file.second;
    if (total > most_bytes) fs::remove(file.first, failure);
  }
}

}  // namespace

CachedCubin::CachedCubin(const fs::path& directory, std::span<const FerryBytes> objects,
                         std::string_view toolchain) {
  if (directory.empty()) return;
  std::vector parts{XXH3_128bits(toolchain.data(), toolchain.size())};
  for (const FerryBytes& object : objects) parts.push_back(XXH3_128bits(object.data, object.size));
  const XXH128_hash_t hash = XXH3_128bits(parts.data(), std::span(parts).size_bytes());
  key_ = {hash.high64, hash.low64};
  std::array<char, 48> name{};
  static_cast<void>(std::snprintf(name.data(), name.size(), "%016" PRIx64 "%016" PRIx64 ".cubin",
                                  key_[0], key_[1]));
  path_ = directory / name.data();
}

std::vector<char> CachedCubin::read() const {
  const File file(std::fopen(path_.c_str(), "rbe"));
  struct stat status{};
  Header header;
  if (file == nullptr || fstat(fileno(file.get()), &status) != 0 || !is_private(status) ||
      std::fread(&header, sizeof header, 1, file.get()) != 1 ||
      header.bytes != static_cast<std::uint64_t>(status.st_size) - sizeof header) {
    return {};
  }
  std::vector<char> cubin(header.bytes);
  if (std::fread(cubin.data(), 1, cubin.size(), file.get()) != cubin.size() ||
      header != Header::of(key_, cubin))
    return {};
  futimens(fileno(file.get()), nullptr);
  return cubin;
}

void CachedCubin::write(std::span<const char> cubin, std::uint64_t most_bytes) const {
  if (path_.empty() || !make_private_directory(path_.parent_path())) return;
  std::string draft = path_.native() + ".XXXXXX";
  const int descriptor = mkostemp(draft.data(), O_CLOEXEC);
  if (descriptor < 0) return;
  const Header header = Header::of(key_, cubin);
  const bool whole = ::write(descriptor, &header, sizeof header) == sizeof header &&
                     ::write(descriptor, cubin.data(), cubin.size()) == std::ssize(cubin);
  if (close(descriptor) != 0 || !whole || std::rename(draft.c_str(), path_.c_str()) != 0)
    unlink(draft.c_str());
  remove_least_recent(path_.parent_path(), most_bytes);
}

}  // namespace ferry::cuda
