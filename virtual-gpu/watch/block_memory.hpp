// One block's way to the shadow: it finds the areas of an access, makes its event, and tells the
// watcher what that wants to know.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <span>
#include <vector>

#include "virtual-gpu/watch/operation.hpp"
#include "virtual-gpu/watch/recorder.hpp"

namespace virtual_gpu::watch {

class BlockMemory {
 public:
  BlockMemory(LaunchWatch& launch, BlockClocks& clocks, std::uint32_t block)
      : launch_(launch), clocks_(clocks), block_(block) {}
  BlockMemory(const BlockMemory&) = delete;
  BlockMemory& operator=(const BlockMemory&) = delete;
  ~BlockMemory();

  void begin_slice();
  void end_slice();

  /// A quick look, by the first lane: no instruction is for a runtime's variable and for data at
  /// once.
  bool is_unwatched(const ptx::Instruction& instruction, std::uint64_t address) {
    const Recent& entry = recent(instruction);
    return entry.area == nullptr && entry.range.contains(address);
  }
  /// In place of `locate`, for an operation that is not to be recorded.
  void forget_operation() { on_host_ = 0; }
  /// All of the work for a plain row in the area that its instruction touched last, as most are.
  /// Returns what `record` would; nothing, with nothing done, for any other.
  std::optional<Mask> try_row(const Operation& operation);
  /// Comes first for any other operation. It reports strays, and returns the threads to be
  /// recorded.
  Mask locate(const Operation& operation);
  /// For a store by one thread.
  [[nodiscard]] bool changes_nothing(const Operation& operation) const;
  /// Returns those of the threads that have read a signal.
  Mask record(const Operation& operation, Mask threads, Locks locks, bool compares_values);
  void carry_out(const Operation& operation);

 private:
  struct Part {
    Area* area;
    Mask threads;
  };
  /// What an instruction did last. Others may share the entry.
  struct Recent {
    /// Null for memory that is not watched.
    Area* area = nullptr;
    ferry::HostRange range{};
    Event event{};
    Slot number = 0;
    /// If all its threads read one value: which, and where that is noted.
    Mask readers = 0;
    std::uint64_t address = 0;
    const Page* page = nullptr;
    /// First uses that the watcher has yet to hear of.
    GpuWatcher::Use untold{};
  };

  Recent& recent(const ptx::Instruction& instruction) {
    return recent_[(reinterpret_cast<std::uintptr_t>(&instruction) / sizeof(machine::Step)) %
                   recent_.size()];
  }
  [[gnu::noinline]] void find_area(const Operation& operation, std::uint64_t address,
                                   Recent& entry);
  Area* shared_area(const machine::Core& core, std::uint64_t address, ferry::HostRange& range);
  Mask admit(const Operation& operation, Area& area, Mask threads);
  void make_event(const Operation& operation, Locks locks, Recent& entry);
  [[gnu::noinline]] void record_bytes(const Operation& operation, const Part& part, Slot number);
  [[gnu::noinline]] void tell_first_uses(const Operation& operation, const Recorder::Access& access,
                                         Mask threads);
  void tell(const Operation& operation, const Recorder::Access& access,
            const Recorder::Outcome& outcome);
  void tell_row(const Operation& operation, bool can_wait);
  void tell_untold(Recent& entry);
  [[gnu::noinline]] GpuWatcher::Use use_of(const Operation& operation, ferry::HostRange range,
                                           unsigned value_bytes);

  LaunchWatch& launch_;
  BlockClocks& clocks_;
  std::uint32_t block_;
  std::shared_lock<std::shared_mutex> slice_;
  /// 0 before the first slice.
  std::uint64_t numbering_ = 0;
  Slot next_number_ = 0;
  Slot end_of_numbers_ = 0;
  std::array<Recent, 64> recent_{};
  Precedents precedents_{};
  std::vector<Area*> known_areas_;
  std::vector<std::unique_ptr<Area>> shared_areas_;
  /// The present operation's, and those of its threads that are at the host's memory.
  std::vector<Part> parts_;
  Mask on_host_ = 0;
  /// The last stray that the watcher was told of.
  const ptx::Instruction* strayed_ = nullptr;
};

}  // namespace virtual_gpu::watch
