// A host device's memory. Addresses without backing are protected, so that a use of evicted data
// faults as it would on a GPU. Any thread may use it.
#pragma once

#include <ferry/plugin.h>

#include <atomic>

namespace ferry::host {

inline void* pointer(FerryAddress address) { return reinterpret_cast<void*>(address); }

class Memory {
 public:
  /// Poison shows reads of memory that was never written.
  explicit Memory(bool poisons) : poisons_(poisons) {}

  static std::uint64_t capacity();
  static std::size_t page_bytes();
  [[nodiscard]] std::uint64_t free_bytes() const;

  FerryAddress allocate(std::size_t bytes);
  void release(FerryAddress address, std::size_t bytes);

  static FerryAddress reserve(std::size_t bytes);
  void back(FerryAddress address, std::size_t bytes);
  void unback(FerryAddress address, std::size_t bytes);
  void move_backing(FerryAddress to, FerryAddress from, std::size_t bytes);

 private:
  bool poisons_;
  std::atomic<std::uint64_t> backed_bytes_{0};
};

}  // namespace ferry::host
