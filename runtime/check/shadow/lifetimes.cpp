#include "runtime/check/shadow/lifetimes.hpp"

#include <cstring>
#include <set>

#include <utility>
#include "runtime/base/text.hpp"
#include "runtime/binary/loaded_object.hpp"
#include "runtime/check/mpi/packed_arrays.hpp"
#include "runtime/check/report/findings.hpp"
#include "runtime/check/shadow/code.hpp"
#include "runtime/check/shadow/heap.hpp"
#include "runtime/check/shadow/queued_access.hpp"
#include "runtime/check/shadow/thread.hpp"
#include "runtime/check/shadow/unwritten.hpp"
#include "runtime/source/source_location.hpp"
#include "runtime/source/stack_frames.hpp"
#include "runtime/source/variable_names.hpp"

namespace ferry::check {
namespace {

constexpr Flags wrong = flag::stale | flag::unwritten;

/// Calls `visit(one, other, bytes)` for runs of two ranges that lie in one chunk each.
template <class Visit>
void for_each_run(HostAddress one, HostAddress other, std::size_t size, Visit visit) {
  for (std::size_t done = 0; done < size;) {
    const Cell first(one + done);
    const Cell second(other + done);
    const std::size_t bytes = std::min({first.room(), second.room(), size - done});
    visit(first, second, bytes);
    done += bytes;
  }
}

bool has_any(HostRange range, Flags wanted) {
  Flags found = 0;
  for_each_run(range.begin, range.begin, range.size,
               [&](const Cell& cell, const Cell&, std::size_t bytes) {
                 for (const Flags flags : std::span(&cell.flags(), bytes)) found |= flags;
               });
  return (found & wanted) != 0;
}

/// The shadow of a device address, which may be that of a global that lives at its host address.
HostAddress twin_at(DeviceAddress address) {
  const HostAddress alias = bits(address) + alias_offset;
  return records().by_twin.find({alias, 1}) != nullptr ? alias : bits(address);
}

/// Reading the debug information is slow, so each place is asked about a few sizes only.
HostRange variable_holding(const Mapped& mapping) {
  constexpr std::size_t most_sizes = 16;
  constexpr std::size_t largest_scalar = 16;
  static auto& asked = *new std::map<Site, std::set<std::size_t>>;
  if (mapping.host.size <= largest_scalar) return {};
  std::set<std::size_t>& sizes = asked[mapping.site];
  if (sizes.size() == most_sizes || !sizes.insert(mapping.host.size).second) return {};
  return VariableNames().storage_at(mapping.host.begin);
}

void check_extent(Mapped& mapping) {
  const auto block = find_heap_block({mapping.host.begin, 1});
  const HostRange allocation = block ? block->range : variable_holding(mapping);
  if (allocation.empty() || allocation.contains(mapping.host)) return;
  mapping.excess_bytes = mapping.host.end() - allocation.end();
  if (!is_new(Bug::beyond_allocation, mapping.site)) return;
  report({.bug = Bug::beyond_allocation,
          .site = mapping.site,
          .data = mapping.host,
          .mapping = mapping,
          .other = block ? block->site : Site::unknown,
          .allocation = allocation});
}

/// The host may have changed a global before the runtime started. Addresses rightly differ.
void compare_first_values(const Mapped& mapping, const std::uint8_t* device) {
  const auto* host = static_cast<const std::uint8_t*>(to_pointer(mapping.host.begin));
  const auto is_address = [](std::uint64_t word) {
    return word >> 16U != 0 && word < alias_offset;
  };
  for (std::size_t offset = 0; offset < mapping.host.size; offset += 8) {
    const std::size_t bytes = std::min<std::size_t>(8, mapping.host.size - offset);
    if (std::memcmp(host + offset, device + offset, bytes) == 0) continue;
    std::uint64_t word = 0;
    std::memcpy(&word, device + offset, bytes);
    if (bytes == 8 && is_address(word) && (is_static(word) || word >> 32U != 0)) continue;
    for (std::size_t index = offset; index < offset + bytes; ++index) {
      if (host[index] == device[index]) continue;
      Cell(mapping.host.begin + index).flags() = flag::mapped;
      const Cell twin(mapping.twin + index);
      twin.flags() = flag::device | flag::stale;
      twin.stale_value() = device[index];
    }
  }
}

void remember_end(const Mapped& mapping) {
  Ended ended{mapping};
  constexpr std::size_t most_writers = 256;
  std::uint32_t last = 0;
  for (std::size_t offset = 0; offset < mapping.host.size && ended.writers.size() < most_writers;
       offset += 4) {
    if ((Cell(mapping.host.begin + offset).flags() & flag::stale) == 0) continue;
    const std::uint32_t writer = Cell(mapping.twin + offset).writer();
    if (writer != 0 && std::exchange(last, writer) != writer)
      ended.writers.emplace(mapping.host.begin + offset, writer);
  }
  // Bytes that were stale before this mapping keep their story.
  if (!ended.writers.empty() || has_any(mapping.host, flag::unwritten))
    records().ended.put(mapping.host, std::move(ended));
}

bool is_mapped_elsewhere(const DeviceRecords& device, HostRange range) {
  return std::ranges::any_of(records().devices, [&](auto& entry) {
    return &entry.second != &device && entry.second.by_host.find(range) != nullptr;
  });
}

bool is_in_place(const Transfer& data) { return bits(data.device) == data.host.begin; }

/// Nothing for device memory that the program passes as if it were the host's.
std::optional<Mapped> add_mapping(DeviceRecords& device, const Transfer& data, Site site,
                                  Mapped::Kind kind) {
  if (is_in_place(data) && (Cell(data.host.begin).flags() & flag::device) != 0) return {};
  Mapped mapping{.host = data.host,
                 .twin = bits(data.device) + (is_in_place(data) ? alias_offset : 0),
                 .site = site,
                 .name = data.name,
                 .kind = kind};
  if (kind != Mapped::Kind::declared) check_extent(mapping);
  device.by_host.put(data.host, mapping);
  records().by_twin.put(mapping.twin_range(), mapping);
  note_if_on_stack(data.host);
  return mapping;
}

const Mapped* find_pair(DeviceRecords& device, const Transfer& data) {
  const auto* entry = device.by_host.find({data.host.begin, 1});
  if (entry == nullptr || !entry->first.contains(data.host)) return nullptr;
  const HostAddress twin = entry->second.twin + (data.host.begin - entry->first.begin);
  return twin % alias_offset == bits(data.device) ? &entry->second : nullptr;
}

/// The bytes get new values that the other side lacks, from a source whose own may be unwritten.
void overwrite(HostRange target, HostAddress source, Site site) {
  const std::vector unwritten = unwritten_parts({source, target.size});
  if (has_any(target, wrong)) change_flags(target, static_cast<Flags>(~wrong), 0);
  pass_unwritten_on(unwritten, {source, target.size}, target.begin, site);
}

/// Copying past an allocation would damage what follows, and nothing after that could be trusted.
void stop_before_damage(const Mapped& mapping, HostRange target, Site site) {
  if (target.end() <= mapping.host.end() - mapping.excess_bytes) return;
  stop_at_findings(text("{}: stopped before a copy that would write past the end of its allocation",
                        locate(site).place()));
}

/// What a compiler keeps in its own temporaries, and firstprivate values, look like data. Runtimes
/// read them before the call returns.
bool may_be_captured(HostRange source, bool for_kernel) {
  constexpr std::size_t largest_descriptor = 256;
  const bool is_small = source.size <= largest_descriptor;
  return for_kernel ? is_small || !find_heap_block({source.begin, 1})
                    : is_small && own_stack().contains(source.begin);
}

}  // namespace

void on_device_memory(HostRange range, Flags flags) {
  if ((flags & flag::unwritten) != 0) std::memset(to_pointer(range.begin), poison, range.size);
  records().moved.erase(range);
  clear_flags(range);
  change_flags(range, 0, flags);
}

void on_mapped(DeviceRecords& device, const Transfer& data, Site site) {
  const auto mapping = add_mapping(device, data, site, Mapped::Kind::ordinary);
  if (!mapping) return;
  // Where nobody sees the host's accesses, its copy needs no shadow.
  if (has_instrumented_code()) change_flags(data.host, 0xff, flag::mapped);
  // A variable that is mapped in place cannot be poisoned.
  on_device_memory(mapping->twin_range(),
                   is_in_place(data) ? flag::device : flag::device | flag::unwritten);
}

void on_associated(DeviceRecords& device, const Transfer& data, Site site) {
  const auto mapping = add_mapping(device, data, site, Mapped::Kind::associated);
  if (!mapping) return;
  change_flags(data.host, flag::queued, flag::mapped | flag::shared);
  change_flags(mapping->twin_range(), flag::queued | flag::unwritten, flag::device | flag::shared);
}

void on_declared(DeviceRecords& device, const Transfer& data, const void* contents) {
  // An indirect function is present too, at an address on a GPU that is no memory.
  if (bits(data.device) >= alias_offset) return;
  const auto mapping = add_mapping(device, data, Site::unknown, Mapped::Kind::declared);
  if (!mapping) return;
  change_flags(data.host, flag::queued, flag::mapped | flag::shared);
  change_flags(mapping->twin_range(), 0, flag::device | flag::shared);
  compare_first_values(*mapping, static_cast<const std::uint8_t*>(contents));
}

void on_unmapped(DeviceRecords& device, HostAddress host) {
  const auto* entry = device.by_host.find({host, 1});
  if (entry == nullptr) return;
  const Mapped mapping = entry->second;
  device.by_host.erase(mapping.host);
  records().by_twin.erase(mapping.twin_range());
  // The program's own memory keeps its values, and a global's library may be gone.
  if (mapping.kind != Mapped::Kind::ordinary)
    change_flags(mapping.host, static_cast<Flags>(~wrong), 0);
  if (has_instrumented_code() && has_any(mapping.host, wrong)) remember_end(mapping);
  if (has_instrumented_code() && !is_mapped_elsewhere(device, mapping.host))
    change_flags(mapping.host, wrong | flag::queued, 0);
  if (mapping.kind == Mapped::Kind::associated)
    return change_flags(mapping.twin_range(), static_cast<Flags>(~(flag::shared | flag::stale)), 0);
  clear_flags(mapping.twin_range());
}

/// The two sides of an attached pointer rightly differ, whichever is written.
void on_attached(DeviceRecords& device, HostAddress slot) {
  const auto* entry = device.by_host.find({slot, 1});
  if (entry == nullptr) return;
  change_flags({slot, sizeof(void*)}, flag::mapped, 0);
  change_flags({entry->second.twin + (slot - entry->first.begin), sizeof(void*)}, flag::device, 0);
}

void on_upload(DeviceRecords& device, const Transfer& data, Site site, WorkId work,
               bool for_kernel) {
  const HostRange host = data.host;
  const HostRange twin{twin_at(data.device), data.host.size};
  const Mapped* mapping = find_pair(device, data);
  const bool captured = may_be_captured(host, for_kernel);
  follow_use({host, false, "sends", site}, work, !captured && (mapping != nullptr || !for_kernel));
  if (!captured) follow_use({twin, true, "overwrites", site}, work, true);
  if (work != 0 && !captured) note_if_on_stack(host);
  if (!has_instrumented_code()) return change_flags(twin, static_cast<Flags>(~wrong), 0);
  if (mapping == nullptr) return overwrite(twin, host.begin, site);

  // An update may be meant to undo a kernel's changes. A new mapping only passes a lost one on.
  const Flags inherited = mapping->site == site ? wrong : flag::unwritten;
  for_each_run(
      host.begin, twin.begin, host.size, [&](const Cell& from, const Cell& to, std::size_t bytes) {
        for (std::size_t index = 0; index < bytes; ++index) {
          Flags& source = (&from.flags())[index];
          Flags& target = (&to.flags())[index];
          const Flags kept =
              (target & flag::unwritten) != 0 ? source & inherited : source & flag::unwritten;
          source = static_cast<Flags>((source & ~wrong) | kept | flag::shared);
          target = static_cast<Flags>((target & ~wrong) | kept | flag::shared);
          if ((kept & flag::stale) != 0) (&to.stale_value())[index] = (&from.stale_value())[index];
        }
      });
}

/// Whatever the host had: programs overwrite their copy on purpose, to see that it comes back.
void on_download(DeviceRecords& device, const Transfer& data, Site site, WorkId work) {
  const HostRange host = data.host;
  const HostRange twin{twin_at(data.device), data.host.size};
  if (const Mapped* mapping = find_pair(device, data)) stop_before_damage(*mapping, host, site);
  follow_use({twin, false, "copies back", site}, work, true);
  follow_use({host, true, "copies back", site}, work, true);
  if (work != 0) note_if_on_stack(host);
  on_equal(device, data, site);
}

void on_equal(DeviceRecords& device, const Transfer& data, Site site) {
  if (!has_instrumented_code()) return;
  const HostRange host = data.host;
  const HostRange twin{twin_at(data.device), data.host.size};
  if (find_pair(device, data) == nullptr) return overwrite(host, twin.begin, site);

  records().moved.erase(host);
  if (const auto* entry = records().moved.find(twin)) records().moved.put(host, entry->second);
  for_each_run(
      host.begin, twin.begin, host.size, [](const Cell& to, const Cell& from, std::size_t bytes) {
        for (std::size_t index = 0; index < bytes; ++index) {
          Flags& source = (&from.flags())[index];
          Flags& target = (&to.flags())[index];
          source = static_cast<Flags>((source & ~flag::stale) | flag::shared);
          target =
              static_cast<Flags>((target & ~wrong) | (source & flag::unwritten) | flag::shared);
        }
      });
}

void on_device_copy(DeviceAddress to, DeviceRange from, Site site, WorkId work) {
  const HostRange source{twin_at(from.begin), from.size};
  const HostRange target{twin_at(to), from.size};
  follow_use({source, false, "copies", site}, work, true);
  follow_use({target, true, "overwrites", site}, work, true);
  overwrite(target, source.begin, site);
}

void note_if_on_stack(HostRange range) {
  if (own_stack().contains(range.begin))
    thread.lowest_marked = std::min(thread.lowest_marked, range.begin);
}

void on_free(HostRange block, const char* verb, Site site) {
  forget_packed(block);
  bool has_shadow = false;
  for (HostAddress next = block.begin; next < block.end() + Chunk::bytes; next += Chunk::bytes) {
    has_shadow |= find_chunk(std::min(next, block.end() - 1)) != nullptr;
  }
  if (!has_shadow) return;

  const InChecker own;
  const std::lock_guard lock(records().mutex);
  const Mapped* mapping = records().find_mapping(block);
  // The device's copy of an allocatable under `declare create` ends by itself.
  if (mapping != nullptr && mapping->kind == Mapped::Kind::declared) mapping = nullptr;
  if (mapping != nullptr && mapping->excess_bytes == 0 && is_new(Bug::freed_while_mapped, site)) {
    report({.bug = Bug::freed_while_mapped,
            .site = site,
            .verb = verb,
            .data = block,
            .mapping = *mapping,
            .allocation = block});
  }
  follow_use({block, true, verb, site}, 0, false);
  clear_flags(block);
  records().ended.erase(block);
  records().moved.erase(block);
}

void on_frame_end(HostAddress top) {
  const InChecker own;
  if (!own_stack().contains(top)) return;
  const HostRange dead = HostRange::between(thread.lowest_marked, top);
  thread.lowest_marked = top;
  clear_flags(dead);
}

}  // namespace ferry::check
