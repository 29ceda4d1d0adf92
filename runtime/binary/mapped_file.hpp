// A whole file, mapped read-only.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace ferry {

struct LoadedObject;

class MappedFile {
 public:
  /// A file that cannot be read has no bytes.
  explicit MappedFile(const char* path);
  /// The file that it was loaded from, even if that has been moved, replaced or deleted since.
  explicit MappedFile(const LoadedObject& object);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::span<const std::byte> bytes() const {
    return {static_cast<const std::byte*>(data_), size_};
  }

 private:
  /// An `inode` of 0 stands for any.
  void map_by_name(const char* path, std::uint64_t inode);
  void map_again(const LoadedObject& object);

  void* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace ferry
