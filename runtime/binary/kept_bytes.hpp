// Copies of a library's data, for an owner that may still read it after `dlclose`.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

namespace ferry {

class KeptBytes {
 public:
  /// Each copy is aligned as by malloc, and lasts as long as this does.
  const void* keep(const void* data, std::size_t bytes) {
    const auto* first = static_cast<const std::byte*>(data);
    return copies_.emplace_back(first, first + bytes).data();
  }
  const char* keep(const char* name) {
    return static_cast<const char*>(keep(name, std::strlen(name) + 1));
  }
  template <class Entry>
  std::span<const Entry> keep(std::span<const Entry> entries) {
    const auto bytes = std::as_bytes(entries);
    return {static_cast<const Entry*>(keep(bytes.data(), bytes.size())), entries.size()};
  }

 private:
  std::vector<std::vector<std::byte>> copies_;
};

}  // namespace ferry
