// A shared object that was embedded in the program, loaded as a private copy with its own globals.
#pragma once

#include <ferry/plugin.h>
#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>

namespace ferry::host {

class Image {
 public:
  struct Symbol {
    void* address;
    std::size_t bytes;
  };

  /// Throws FERRY_NOT_FOUND unless it is a shared object for this processor.
  static void check(const FerryImageSource& source);

  explicit Image(const FerryImageSource& source);
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;
  ~Image();

  [[nodiscard]] std::optional<Symbol> find(const char* name) const;

 private:
  int file_ = -1;
  ino_t inode_ = 0;
  std::string path_;
  void* library_ = nullptr;
  std::unordered_map<std::string, std::size_t> sizes_;
};

}  // namespace ferry::host
