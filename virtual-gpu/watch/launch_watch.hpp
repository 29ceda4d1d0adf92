// Watches one launch: it has all that the blocks share. Safe to use from any thread.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "virtual-gpu/machine/launch.hpp"
#include "virtual-gpu/watch/code_facts.hpp"
#include "virtual-gpu/watch/shadow.hpp"
#include "virtual-gpu/watch/signals.hpp"

namespace virtual_gpu::watch {

/// Two accesses that nothing orders.
struct Clash {
  GpuWatcher::Area area;
  ferry::HostRange value;
  Event earlier;
  unsigned earlier_lane;
  Event later;
  unsigned later_lane;
  bool is_equal;
};

class LaunchWatch final : public machine::Monitor,
                          public std::enable_shared_from_this<LaunchWatch> {
 public:
  LaunchWatch(GpuWatcher& its_watcher, std::shared_ptr<CodeFacts> its_facts,
              machine::Launch its_launch);

  std::unique_ptr<machine::BlockMonitor> begin_block(std::uint64_t number) override;

  /// The one at a global address; null if the kernel is about to fault there.
  Area* area_at(std::uint64_t address);
  /// The first for each pair of instructions and each area is kept.
  void note(const Clash& clash);
  /// Tells the watcher of them, once the kernel has ended.
  void report();

  GpuWatcher& watcher;
  const std::shared_ptr<CodeFacts> facts;
  const machine::Launch launch;
  Shadow shadow;
  Signals signals;

 private:
  Area* known_area_at(std::uint64_t address);
  GpuWatcher::Deed deed_of(const Event& event, unsigned lane);

  std::mutex areas_mutex_;
  /// By their first bytes and sizes: a kernel's heap may give the same address twice.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::unique_ptr<Area>> areas_;
  std::mutex clashes_mutex_;
  /// By area, places, and whether the values were equal and the blocks the same.
  std::map<std::tuple<std::uint64_t, std::uint32_t, std::uint32_t, bool, bool>, Clash> clashes_;
};

}  // namespace virtual_gpu::watch
