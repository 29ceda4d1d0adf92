// The programs on one device, and its kernels by key. It has a mutex of its own, since loading
// takes long and uses the device.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "runtime/device/launch/loaded_program.hpp"
#include "runtime/device/launch/program.hpp"

namespace ferry {

class ProgramSet {
 public:
  ProgramSet(Device& device, const ProgramRegistry& registry)
      : device_(device), registry_(registry) {}

  /// Unloads what was removed from the registry, and makes the globals of new programs present.
  void catch_up() {
    if (generation_.load() != registry_.generation()) reconcile();
  }

  /// Null if no program has it. Throws if the one that has it cannot run on this device.
  const Kernel* find_kernel(const void* key);
  /// Runs its destructors, if it is loaded. It stays so.
  void finish(const Program& program);

 private:
  struct Entry {
    std::shared_ptr<const Program> program;
    std::unique_ptr<LoadedProgram> loaded{};
    std::unordered_map<const void*, Kernel> kernels{};
  };

  void reconcile();
  void load(Entry& entry);

  Device& device_;
  const ProgramRegistry& registry_;
  /// Recursive, because the constructors in a host image may call the runtime.
  OrderedMutex<LockRank::program_set, std::recursive_mutex> mutex_;
  std::atomic<std::uint64_t> generation_{0};
  bool reconciling_ = false;
  std::vector<std::unique_ptr<Entry>> entries_;
  std::unordered_map<const void*, const Kernel*> kernels_;
};

}  // namespace ferry
