// What `malloc` gives a kernel. Each block is a region of its own, so that overruns are caught.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "virtual-gpu/machine/memory/memory_map.hpp"

namespace virtual_gpu::machine {

/// Safe to use from any thread.
class Heap {
 public:
  Heap(MemoryMap& memory, DeviceSet device) : memory_(memory), device_(device) {}
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  [[nodiscard]] std::uint64_t limit() const { return limit_; }
  void set_limit(std::uint64_t bytes) { limit_ = bytes; }

  /// 0 if the heap is full.
  std::uint64_t allocate(std::uint64_t bytes);
  /// False if no block starts there.
  bool free(std::uint64_t address);

 private:
  MemoryMap& memory_;
  DeviceSet device_;
  std::atomic<std::uint64_t> limit_ = 8U << 20U;
  std::mutex mutex_;
  std::uint64_t used_ = 0;
  std::unordered_map<std::uint64_t, std::uint64_t> sizes_;
};

}  // namespace virtual_gpu::machine
