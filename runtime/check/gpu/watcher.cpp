#include "runtime/check/gpu/watcher.hpp"

#include <cstring>

#include "runtime/binary/loaded_object.hpp"
#include "runtime/check/gpu/first_uses.hpp"
#include "runtime/check/gpu/lines.hpp"
#include "runtime/check/gpu/races.hpp"
#include "runtime/check/shadow/code.hpp"
#include "runtime/check/shadow/heap.hpp"
#include "runtime/check/shadow/stray_access.hpp"
#include "runtime/check/shadow/thread.hpp"
#include "runtime/events/checker.hpp"

namespace ferry::check::gpu {
namespace {

/// One of the virtual GPU's threads counts as the kernel's while it is here.
class InKernel {
 public:
  InKernel() : outer_(thread) { thread.enter_kernel(records().kernels_work.load(), {}, {}); }
  InKernel(const InKernel&) = delete;
  InKernel& operator=(const InKernel&) = delete;
  ~InKernel() { thread = outer_; }

 private:
  Thread outer_;
};

class Watcher final : public GpuWatcher {
 public:
  /// Not the program's own launches through the driver.
  bool wants_launch() override { return thread.is_launching; }

  void end_launch(Model model, std::span<const Race> races) override {
    const InChecker own;
    const std::lock_guard lock(records().mutex);
    report_races(model, races);
  }

  /// Which queues the program's own CUDA code has a hold on is not known, so it counts for all.
  void waiting(HostAddress caller) override {
    if (is_runtime(caller)) return;
    const InChecker own;
    const std::lock_guard lock(records().mutex);
    for (const auto& [label, device] : records().devices) records().order.wait(label, {}, {});
    ++records().generation;
  }

  Site site_of(std::string_view file, unsigned line, std::string_view function) override {
    const InChecker own;
    const std::lock_guard lock(records().mutex);
    return site_in_kernel(file, line, function);
  }

  Area device_area(HostAddress address) override {
    const std::lock_guard lock(records().mutex);
    const HostRange byte{address, 1};
    // A declared or an associated mapping may lie in other memory.
    for (auto& [label, device] : records().devices) {
      if (const auto* entry = device.user_memory.find(byte)) return {Memory::data, entry->first};
    }
    if (const auto* entry = records().by_twin.find(byte)) return {Memory::data, entry->first};
    if (const auto* entry = unshadowed_.find(byte)) return {entry->second, entry->first};
    if (records().slabs.find(byte) == nullptr) return {Memory::unknown, {}};
    return {Memory::stray, gap_at(address)};
  }

  Area host_area(HostAddress address) override {
    const InChecker own;
    if (const auto block = find_heap_block({address, 1})) return {Memory::host, block->range};
    const std::lock_guard lock(records().mutex);
    if (records().launchers_stack.contains(address))
      return {Memory::host, records().launchers_stack};
    const HostRange page{address / page_size * page_size, page_size};
    if (is_static(address) && !is_constant({address, 1})) return {Memory::host, page};
    return {Memory::unknown, {}};
  }

  void strayed(const Use& use, Memory memory) override {
    const InKernel kernel;
    const InChecker own;
    const std::lock_guard lock(records().mutex);
    const char* verb = use.writes ? "writes" : "reads";
    if (memory == Memory::stray) return report_outside_section(use.range, verb, use.site);
    // The virtual GPU has words of its own for a wild pointer.
    if (memory == Memory::host || is_static(use.range.begin) ||
        records().find_mapping(use.range) != nullptr)
      report_host_memory(use.range, verb, use.site);
  }

  Interest interest_in(HostRange data) override {
    return is_known_to_be_current(data) ? Interest{} : gpu::interest_in(data);
  }

  void used(const Use& use) override {
    const InKernel kernel;
    follow_first_use(use);
  }

  void follow(const Event& event) {
    event.match(
        [&](const event::LaunchMemory& memory) {
          unshadowed_.put({bits(memory.range.begin), memory.range.size}, Memory::working);
        },
        [&](const event::Freed& freed) {
          unshadowed_.erase({bits(freed.block.begin), freed.block.size});
        },
        [&](const event::Mapped& mapped) {
          sent_.erase({bits(mapped.data.device), mapped.data.host.size});
        },
        [&](const event::UserAllocated& memory) {
          sent_.erase({bits(memory.range.begin), memory.range.size});
        },
        [&](const event::DeviceCopy& copy) { sent_.erase({bits(copy.to), copy.from.size}); },
        [&](const event::MemoryReturned& slab) {
          unshadowed_.erase({bits(slab.range.begin), slab.range.size});
        },
        // The tables that a program's image needs are sent to memory that is nothing else.
        [&](const event::Upload& upload) {
          const HostRange target{bits(upload.data.device), upload.data.host.size};
          if (device_area(target.begin).memory == Memory::stray)
            unshadowed_.put(target, Memory::runtime);
          if (!was_sent(target)) sent_.put(target, true);
        });
  }

 private:
  static constexpr std::size_t page_size = 4096;

  bool was_sent(HostRange range) {
    const auto* entry = sent_.find(range);
    return entry != nullptr && entry->first.contains(range);
  }

  /// This spares each launch a look at the shadow of all that it touches.
  bool is_known_to_be_current(HostRange data) {
    const std::lock_guard lock(records().mutex);
    return !has_instrumented_code() && records().order.newest() == 0 && was_sent(data);
  }

  /// Some stray memory around the address, so that a long overrun need not ask for each value.
  HostRange gap_at(HostAddress address) {
    for (std::size_t bytes = page_size; bytes > 1; bytes /= 2) {
      const HostRange gap{address / bytes * bytes, bytes};
      const auto has_part = [gap](auto& entry) { return entry.second.user_memory.find(gap); };
      if (records().by_twin.find(gap) == nullptr && unshadowed_.find(gap) == nullptr &&
          std::ranges::none_of(records().devices, has_part))
        return gap;
    }
    return {address, 1};
  }

  RangeMap<Memory> unshadowed_;
  /// What uploads have written since it was mapped or allocated.
  RangeMap<bool> sent_;
};

Watcher& watcher() {
  static auto* const instance = new Watcher;
  return *instance;
}

}  // namespace

void follow(const Event& event) { watcher().follow(event); }

}  // namespace ferry::check::gpu

ferry::GpuWatcher* ferry_gpu_watcher(const char* version) {
  const ferry::check::InChecker own;
  return std::strcmp(version, ferry::checker_version) == 0 ? &ferry::check::gpu::watcher()
                                                           : nullptr;
}
