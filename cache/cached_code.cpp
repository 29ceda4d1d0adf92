#include "cache/cached_code.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <map>
#include <memory>
#include <thread>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace ferry {
namespace {

namespace fs = std::filesystem;

struct Header {
  std::array<char, 8> magic{'F', 'e', 'r', 'r', 'y', 'P', 'T', 'X'};
  std::uint64_t format = 1;
  std::array<std::uint64_t, 2> key{};
  std::uint64_t bytes = 0;
  std::uint64_t checksum = 0;

  static Header of(std::array<std::uint64_t, 2> key, std::span<const char> code) {
    return {.key = key, .bytes = code.size(), .checksum = XXH3_64bits(code.data(), code.size())};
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
    const std::string name = entry->path().filename();
    if (name.find(".cubin") == std::string::npos && name.find(".ptx") == std::string::npos)
      continue;
    const std::uint64_t bytes = entry->file_size(failure);
    if (!failure) files.emplace(entry->last_write_time(failure), std::pair{entry->path(), bytes});
  }
  std::uint64_t total = 0;
  for (const auto& [time, file] : files) {
    total += file.second;
    if (total > most_bytes) fs::remove(file.first, failure);
  }
}

/// The right to make one file: a lock on the byte of the file `lock` that its key names. The kernel
/// ends it with the process. Where the file system has no locks, everybody has the right.
class MakersTurn {
 public:
  MakersTurn(const fs::path& directory, std::uint64_t key)
      : descriptor_(
            open((directory / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)),
        // NFS may have only 31 bits for it.
        byte_(static_cast<off_t>(key >> 34U)) {}
  MakersTurn(const MakersTurn&) = delete;
  MakersTurn& operator=(const MakersTurn&) = delete;
  ~MakersTurn() {
    if (descriptor_ < 0) return;
    // Closing is not enough if another thread has forked meanwhile.
    static_cast<void>(set(F_UNLCK));
    close(descriptor_);
  }

  /// False while another has it.
  [[nodiscard]] bool take() const {
    return set(F_WRLCK) == 0 || (errno != EAGAIN && errno != EACCES);
  }

 private:
  [[nodiscard]] int set(short type) const {
    struct flock range{
        .l_type = type, .l_whence = SEEK_SET, .l_start = byte_, .l_len = 1, .l_pid = 0};
    return fcntl(descriptor_, F_OFD_SETLK, &range);
  }

  int descriptor_;
  off_t byte_;
};

}  // namespace

CachedCode::CachedCode(const fs::path& directory, Kind kind, std::span<const FerryBytes> inputs,
                       std::string_view toolchain) {
  if (directory.empty()) return;
  std::vector parts{XXH3_128bits(toolchain.data(), toolchain.size())};
  for (const FerryBytes& input : inputs) parts.push_back(XXH3_128bits(input.data, input.size));
  const XXH128_hash_t hash = XXH3_128bits(parts.data(), std::span(parts).size_bytes());
  key_ = {hash.high64, hash.low64};
  std::array<char, 48> name{};
  static_cast<void>(std::snprintf(name.data(), name.size(), "%016" PRIx64 "%016" PRIx64 ".%s",
                                  key_[0], key_[1], kind == Kind::cubin ? "cubin" : "ptx"));
  path_ = directory / name.data();
}

std::vector<char> CachedCode::read() const {
  const File file(std::fopen(path_.c_str(), "rbe"));
  struct stat status{};
  Header header;
  if (file == nullptr || fstat(fileno(file.get()), &status) != 0 || !is_private(status) ||
      std::fread(&header, sizeof header, 1, file.get()) != 1 ||
      header.bytes != static_cast<std::uint64_t>(status.st_size) - sizeof header) {
    return {};
  }
  std::vector<char> code(header.bytes);
  if (std::fread(code.data(), 1, code.size(), file.get()) != code.size() ||
      header != Header::of(key_, code))
    return {};
  futimens(fileno(file.get()), nullptr);
  return code;
}

void CachedCode::write(std::span<const char> code, std::uint64_t most_bytes) const {
  if (path_.empty() || !make_private_directory(path_.parent_path())) return;
  std::string draft = path_.native() + ".XXXXXX";
  const int descriptor = mkostemp(draft.data(), O_CLOEXEC);
  if (descriptor < 0) return;
  const Header header = Header::of(key_, code);
  const bool whole = ::write(descriptor, &header, sizeof header) == sizeof header &&
                     ::write(descriptor, code.data(), code.size()) == std::ssize(code);
  if (close(descriptor) != 0 || !whole || std::rename(draft.c_str(), path_.c_str()) != 0)
    unlink(draft.c_str());
  remove_least_recent(path_.parent_path(), most_bytes);
}

std::vector<char> CachedCode::read_or_make(const std::function<std::vector<char>()>& make,
                                           std::chrono::milliseconds patience) const {
  if (std::vector<char> code = read(); !code.empty()) return code;
  if (path_.empty() || !make_private_directory(path_.parent_path())) return make();
  const MakersTurn turn(path_.parent_path(), key_[0]);
  // It asks again and again because a wait for a file's lock cannot have a time limit.
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!turn.take() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    if (std::vector<char> code = read(); !code.empty()) return code;
  }
  std::vector<char> code = read();
  if (code.empty()) {
    code = make();
    write(code);
  }
  return code;
}

}  // namespace ferry
