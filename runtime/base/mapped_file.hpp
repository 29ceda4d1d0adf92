// A whole file, mapped read-only.
#pragma once

#include <cstddef>
#include <span>

namespace ferry {

class MappedFile {
 public:
  /// A file that cannot be read has no bytes.
  explicit MappedFile(const char* path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::span<const std::byte> bytes() const {
    return {static_cast<const std::byte*>(data_), size_};
  }

 private:
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace ferry
