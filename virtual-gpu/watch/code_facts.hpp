// What a program's instructions and shared variables are for. All that the watch knows of the
// compilers and their device libraries is here. Safe to use from any thread.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "runtime/events/gpu_watcher.hpp"
#include "virtual-gpu/machine/launch.hpp"

namespace virtual_gpu::watch {

using ferry::GpuWatcher;
using Memory = GpuWatcher::Memory;

enum class Role : std::uint8_t {
  unwatched,
  plain,
  atomic,
  /// An atomic that only orders: libgomp's locks and critical sections, for one.
  signal,
  /// In the rest of libgomp, which orders a team's threads at barriers and around tasks.
  team,
  /// An atomic with which libgomp hands out iterations. It orders nothing.
  dealing,
  /// A branch that leaves lane 0 to run OpenACC's code outside vector loops.
  single_lane,
};

/// The facts of one instruction.
struct Probe {
  /// The one that an unwatched program has.
  machine::Handler handler = nullptr;
  Role role = Role::unwatched;
  /// The thread may act on what it has read, and so learns of what came before that was written.
  bool acquires = false;
  bool releases = false;
  /// An exchange or a swap that could be the taking of a lock.
  bool may_lock = false;
  /// An atomic on a whole word, for the sake of one or two of its bytes.
  bool is_partial = false;
  /// A load of memcpy's, which may move bytes that were never written.
  bool is_copy = false;
  bool is_update = false;
  /// GCC gives a parallel region copies of small variables, and stores them back, changed or not.
  bool is_write_back = false;
  std::string_view operation{};
  /// Filled in when it is first needed.
  mutable std::atomic<ferry::Site> site{ferry::Site::unknown};
};

struct RoutineFacts {
  /// The program's steps are numbered through all its functions.
  std::uint32_t first_place = 0;
  /// Its accesses count for its caller's line.
  bool is_library = false;
  bool is_libgomp = false;
  /// In a function that calls no other, GCC does not mark where a simd loop starts.
  bool may_hide_simd = false;
  std::vector<Probe> probes;
  std::once_flag examined;
};

class CodeFacts {
 public:
  explicit CodeFacts(std::shared_ptr<const machine::Program> program);

  [[gnu::noinline]] const RoutineFacts& of(const machine::Routine& routine);
  const Probe& probe_at(std::uint32_t place);
  ferry::Site site_at(std::uint32_t place, GpuWatcher& watcher);

  [[nodiscard]] bool is_gccs() const { return is_gccs_; }
  /// Where in shared memory GCC's OpenMP code notes, for each warp, that it is in a simd loop.
  [[nodiscard]] std::uint64_t simd_marks() const { return simd_marks_; }
  [[nodiscard]] GpuWatcher::Model model_of(const machine::Launch& launch) const;
  /// `thread` counts through the block.
  [[nodiscard]] GpuWatcher::Thread name_thread(const machine::Launch& launch, std::uint32_t block,
                                               unsigned thread, bool is_whole_warp) const;
  /// The variable at that offset. Its memory is `unknown` if it is not worth watching.
  [[nodiscard]] GpuWatcher::Area shared_variable(std::uint64_t offset, std::uint64_t end) const;

 private:
  [[nodiscard]] std::uint32_t routine_at(std::uint32_t place) const;

  std::shared_ptr<const machine::Program> program_;
  std::vector<RoutineFacts> routines_;
  bool is_gccs_ = false;
  std::uint64_t simd_marks_ = 0;
};

}  // namespace virtual_gpu::watch
