// What a device has to do for one construct, and why a construct can be refused.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "mapping/address.hpp"
#include "mapping/block.hpp"
#include "mapping/mapping.hpp"
#include "mapping/ticket.hpp"

namespace ferry {

struct Transfer {
  HostRange host;
  DeviceAddress device;
  /// See Item::name.
  const char* name = nullptr;

  [[nodiscard]] DeviceRange device_range() const { return {device, host.size}; }
  bool operator==(const Transfer&) const = default;
};

/// One word to write to the device.
struct Patch {
  DeviceAddress device;
  std::uint64_t value;

  bool operator==(const Patch&) const = default;
};

/// Carried out in the order of the members. Reused, so that planning does not allocate.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there are few, so topic sets the order.
struct Plan {
  /// Set by the caller, and given to the mappings that are made.
  Site site = Site::unknown;
  /// Work of other queues that comes first. It may be done already.
  std::vector<Ticket> after;
  /// The kernels that other threads are waiting for come first too.
  bool after_blocking_kernels = false;

  /// New memory whose uploads and patches can travel as one copy, gaps included.
  DeviceRange pack;
  /// The pack holds nothing but a table of arguments.
  bool pack_is_table = false;
  /// The parts of new blocks that uploads go to, the pack among them. The rest of each is unused.
  std::vector<DeviceRange> filled;
  /// Some upload or patch goes to memory whose address a kernel or the program may have learnt.
  bool writes_seen_memory = false;
  std::vector<Transfer> uploads;
  /// Uploads that the device has set apart, since a download is yet to write their host range.
  std::vector<Transfer> late_uploads;
  std::vector<Patch> patches;
  /// The words that a kernel is launched with.
  std::vector<std::uint64_t> parameters;
  std::vector<Transfer> downloads;
  /// Free once the work before them is done.
  std::vector<Block*> releases;

  /// Blocks that the entry of a kernel holds until its exit, which is why `clear` keeps them.
  std::vector<Block*> held;
  /// With `Refusal::Cause::shortfall`: the sizes of the blocks that were not at hand.
  std::vector<std::size_t> missing;

  /// How much of a kernel's `reach` the caller wants, if any.
  enum class Gather : std::uint8_t { nothing, named, all };
  Gather gather = Gather::nothing;
  /// Set by the caller: words among the kernel's private data that may be device addresses.
  std::vector<DeviceAddress> possible_pointers;
  std::vector<Reached> reach;
  /// Of the mappings that have ended, those whose standing was not the ordinary one.
  std::vector<std::pair<SlabId, Standing>> ended_standings;

  /// What else changed, for observers. It is kept only while `keeps_record` is set.
  struct Record {
    std::vector<DeviceRange> allocated;
    std::vector<DeviceRange> freed;
    std::vector<DeviceRange> launch_memory;
    /// Placeholders that have ended before the mappings were made.
    std::vector<Transfer> replaced;
    std::vector<Transfer> mapped;
    /// Uploads that the device took out of the plan, to send them with later ones.
    std::vector<Transfer> held_back;
    std::vector<Transfer> unmapped;
    std::vector<Transfer> attached;
    std::vector<HostAddress> not_attached;
  };
  Record record;
  bool keeps_record = false;
  [[nodiscard]] bool has_uploads() const { return !uploads.empty() || !late_uploads.empty(); }
  [[nodiscard]] bool has_writes() const { return has_uploads() || !patches.empty(); }
  [[nodiscard]] bool has_transfers() const { return has_writes() || !downloads.empty(); }

  /// Orders the plan behind the work that gave the mapping its contents.
  void come_after(const Mapping& mapping, Ticket now) {
    if (mapping.ready.queue == now.queue || mapping.ready.sequence == 0) return;
    // Data mostly comes in groups.
    if (after.empty() || after.back() != mapping.ready) after.push_back(mapping.ready);
    if (mapping.block != nullptr) mapping.block->shared = true;
  }
  void drop_user(Block& block) {
    if (--block.users == 0) releases.push_back(&block);
  }
  void drop_held() {
    for (Block* block : held) drop_user(*block);
    held.clear();
  }

  void clear() {
    after.clear();
    after_blocking_kernels = false;
    pack = {};
    pack_is_table = false;
    filled.clear();
    writes_seen_memory = false;
    uploads.clear();
    late_uploads.clear();
    patches.clear();
    downloads.clear();
    releases.clear();
    missing.clear();
    reach.clear();
    ended_standings.clear();
    if (keeps_record) record = {};
  }
};

/// A refused construct has changed nothing.
struct Refusal {
  enum class Cause : std::uint8_t {
    invalid_range,
    absent,
    partly_present,
    /// Members of one struct are needed together that were not mapped together.
    scattered_members,
    not_attached,
    shortfall,
    /// Some of the plan's `reach` is evicted.
    not_resident,
  };
  Cause cause;
  HostRange asked{};
  /// The mapping in the way, for `partly_present` and `scattered_members`.
  HostRange found{};
};

}  // namespace ferry
