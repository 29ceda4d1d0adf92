// The device code of one executable or library, and the registry of all that the process has.
// Frontends implement it, since only they know the compilers' formats.
#pragma once

#include <ferry/plugin.h>

#include <algorithm>
#include <any>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/device/backend/plugin.hpp"

namespace ferry {

class LoadedProgram;

struct Kernel {
  std::string name;
  FerryKernel* handle = nullptr;
  FerryKernelInfo info{};
  /// What its frontend needs to know to launch it.
  std::any convention{};
};

using Extents = std::array<std::uint32_t, 3>;

inline void set_shape(FerryLaunch& launch, const Extents& grid, const Extents& block) {
  std::ranges::copy(grid, launch.grid);
  std::ranges::copy(block, launch.block);
}

class Program {
 public:
  Program() = default;
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  virtual ~Program() = default;

  [[nodiscard]] virtual bool has_gpu_code() const = 0;
  /// Why the device cannot run it; nothing if it can.
  [[nodiscard]] virtual std::optional<std::string> obstacle(const Plugin& plugin,
                                                            int ordinal) const = 0;
  /// If not, loading can wait for its first launch. If so, any thread may be loading it while
  /// another closes its library.
  [[nodiscard]] virtual bool has_globals() const = 0;
  /// `key` is the host address by which the compiler names a kernel.
  [[nodiscard]] virtual bool has_kernel(const void* key) const = 0;

  virtual void load(LoadedProgram& target) const = 0;
  [[nodiscard]] virtual Kernel make_kernel(LoadedProgram& target, const void* key) const = 0;
};

/// Changes only take note, as they come from constructors and destructors, under the dynamic
/// loader's lock. Devices catch up when they are next used.
class ProgramRegistry {
 public:
  using Programs = std::vector<std::shared_ptr<const Program>>;

  /// `owner` is any address that identifies the program to `remove`.
  void add(const void* owner, std::shared_ptr<const Program> program);
  /// Returns the program if it stays because of `keep_all`.
  std::shared_ptr<const Program> remove(const void* owner);
  /// From now on `remove` does nothing: the process is exiting, so no code will be unmapped, and
  /// destructors that are yet to run may launch kernels.
  void keep_all();

  /// To be held across a fork, since a child that exits removes its programs.
  std::mutex& mutex() { return mutex_; }

  [[nodiscard]] Programs programs() const;
  /// Rises with every change.
  [[nodiscard]] std::uint64_t generation() const { return generation_.load(); }

 private:
  mutable std::mutex mutex_;
  std::vector<std::pair<const void*, std::shared_ptr<const Program>>> entries_;
  std::atomic<std::uint64_t> generation_{0};
  bool keep_all_ = false;
};

}  // namespace ferry
