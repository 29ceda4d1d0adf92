#include "runtime/check/shadow/access.hpp"

#include <set>
#include <utility>

#include "runtime/check/report/findings.hpp"
#include "runtime/check/shadow/code.hpp"
#include "runtime/check/shadow/heap.hpp"
#include "runtime/check/shadow/queued_access.hpp"
#include "runtime/check/shadow/stray_access.hpp"
#include "runtime/check/shadow/unwritten.hpp"

namespace ferry::check {
namespace {

/// One access, to bytes that are all of one sort and in one chunk.
struct Access {
  /// Where the program reads or writes, and where the shadow of that is.
  HostRange data;
  HostAddress shadow;
  Kind kind;
  Site site;
  /// It only passes unwritten bytes on.
  bool is_copy = false;
  /// What a library does, which can take either side's memory. Null for the program's own code.
  const char* library_verb = nullptr;

  [[nodiscard]] bool writes() const { return kind == Kind::write || kind == Kind::atomic_write; }
  [[nodiscard]] const char* verb() const {
    return library_verb != nullptr ? library_verb : writes() ? "writes" : "reads";
  }
  [[nodiscard]] std::uint8_t value(std::size_t index) const {
    return static_cast<const std::uint8_t*>(to_pointer(data.begin))[index];
  }
};

/// The mapping that a side's shadow address belongs to, without the mutex if this thread has asked
/// before. Null for other memory, and for host memory that several devices may have.
const Mapped* recent_mapping(HostAddress shadow) {
  struct Recent {
    std::uint64_t generation = 0;
    std::array<Mapped, 8> mappings{};
    std::size_t next = 0;
  };
  static constinit thread_local Recent recent;
  Records& all = records();
  if (const std::uint64_t generation = all.generation.load(); recent.generation != generation)
    recent = {generation};
  for (const Mapped& mapping : recent.mappings) {
    if (mapping.twin_range().contains(shadow) ||
        (!thread.in_kernel && mapping.host.contains(shadow)))
      return &mapping;
  }
  const std::lock_guard lock(all.mutex);
  const auto* entry = all.by_twin.find({shadow, 1});
  const Mapped* found = entry != nullptr          ? &entry->second
                        : all.devices.size() == 1 ? all.find_mapping({shadow, 1})
                                                  : nullptr;
  return found == nullptr ? nullptr
                          : &(recent.mappings[recent.next++ % recent.mappings.size()] = *found);
}

/// Calls `visit(mapping, part)` for each device's mappings that overlap the host range.
template <class Visit>
void for_each_mapping(HostRange range, Visit visit) {
  const std::lock_guard lock(records().mutex);
  for (auto& [label, device] : records().devices) {
    for (HostRange rest = range; !rest.empty();) {
      const auto* entry = device.by_host.find(rest);
      if (entry == nullptr) break;
      const HostRange part = rest.intersection(entry->first);
      visit(entry->second, part);
      rest = HostRange::between(part.end(), range.end());
    }
  }
}

/// Where the other side's value can be read; null if it lives at the same address.
const std::uint8_t* other_value(const Access& access, HostAddress other_shadow) {
  const bool is_apart = other_shadow < alias_offset && other_shadow != access.data.begin &&
                        access.shadow == access.data.begin;
  return is_apart ? static_cast<const std::uint8_t*>(to_pointer(other_shadow)) : nullptr;
}

/// `other` is the shadow of the bytes from `first` on. Unwritten device memory is left to say that.
void make_stale(const Access& access, std::size_t first, std::size_t count, HostAddress other) {
  const Cell own(access.shadow + first);
  const std::uint8_t* values = other_value(access, other);
  for (std::size_t done = 0; done < count;) {
    const Cell twin(other + done);
    const std::size_t run = std::min(count - done, twin.room());
    for (std::size_t index = 0; index < run; ++index, ++done) {
      Flags& flags = (&twin.flags())[index];
      // Host memory that has been freed is no longer the mapping's.
      if ((flags & (flag::mapped | flag::device)) == 0 ||
          (flags & (flag::device | flag::unwritten)) == (flag::device | flag::unwritten))
        continue;
      if (((&own.flags())[done] & (flag::shared | flag::stale | flag::unwritten)) == 0) continue;
      const bool was_stale = (flags & flag::stale) != 0;
      flags = static_cast<Flags>((flags & ~(flag::shared | flag::unwritten)) | flag::stale);
      if (values != nullptr || !was_stale)
        (&twin.stale_value())[index] =
            values != nullptr ? values[done] : access.value(first + done);
    }
  }
}

void note_write(const Access& access, Flags found) {
  constexpr Flags settled = flag::shared | flag::stale | flag::unwritten;
  if ((found & settled) != 0 && (found & flag::device) != 0) {
    if (const Mapped* mapping = recent_mapping(access.shadow)) {
      make_stale(access, 0, std::min(access.data.size, mapping->twin_range().end() - access.shadow),
                 mapping->host.begin + (access.shadow - mapping->twin));
    }
  } else if ((found & settled) != 0 && (found & flag::mapped) != 0) {
    const auto make_twin_stale = [&](const Mapped& mapping, HostRange part) {
      make_stale(access, part.begin - access.data.begin, part.size,
                 mapping.twin + (part.begin - mapping.host.begin));
    };
    const Mapped* only = recent_mapping(access.shadow);
    if (only != nullptr && only->host.contains(access.data)) {
      make_twin_stale(*only, access.data);
    } else {
      for_each_mapping(access.data, make_twin_stale);
    }
  }
  const Cell cell(access.shadow);
  if ((found & settled) != 0) {
    for (Flags& flags : std::span(&cell.flags(), access.data.size))
      flags &= static_cast<Flags>(~settled);
  }
  std::fill(&cell.writer(), &cell.chunk->writers[(cell.index + access.data.size - 1) / 8] + 1,
            static_cast<std::uint32_t>(static_cast<HostAddress>(access.site)));
}

/// The facts about the data at a shadow address.
Finding finding_at(Bug bug, const Access& access, HostAddress shadow) {
  Records& all = records();
  Finding finding{.bug = bug, .site = access.site, .verb = access.verb(), .data = {shadow, 1}};
  if (const auto* entry = all.by_twin.find(finding.data)) {
    finding.mapping = entry->second;
    finding.data.begin = entry->second.host.begin + (shadow - entry->second.twin);
    finding.other = site_of_writer(Cell(finding.data.begin).writer());
  } else if (const Mapped* mapping = all.find_mapping(finding.data)) {
    finding.mapping = *mapping;
    finding.other = site_of_writer(Cell(mapping->twin + (shadow - mapping->host.begin)).writer());
  }
  return finding;
}

/// If the cause lies in a mapping that has ended, that is the one to mend.
void blame_ended_mapping(Finding& finding) {
  const auto* entry = records().ended.find(finding.data);
  if (entry == nullptr) return;
  const auto& [mapping, writers] = entry->second;
  finding.mapping = mapping;
  finding.mapping_has_ended = true;
  const auto after = writers.upper_bound(finding.data.begin);
  if (!writers.empty())
    finding.other = site_of_writer((after == writers.begin() ? after : std::prev(after))->second);
}

/// All that has written the other side's copy of what is stale on this one.
std::vector<Site> writers_of_stale(HostRange stale, HostAddress other) {
  std::set<std::uint32_t> writers;
  std::optional<std::uint32_t> last;
  for (std::size_t offset = 0; offset < stale.size; offset += 4) {
    if ((Cell(stale.begin + offset).flags() & flag::stale) == 0) continue;
    const std::uint32_t writer = Cell(other + offset).writer();
    if (std::exchange(last, writer) != writer) writers.insert(writer);
  }
  std::vector<Site> sites;
  std::ranges::transform(writers, std::back_inserter(sites), site_of_writer);
  return sites;
}

void check_stale(const Access& access, std::size_t index) {
  const HostAddress shadow = access.shadow + index;
  const bool on_device = (Cell(shadow).flags() & flag::device) != 0;
  const Bug bug = on_device ? Bug::stale_device_read : Bug::stale_host_read;
  const std::lock_guard lock(records().mutex);
  Finding finding = finding_at(bug, access, shadow);
  const HostAddress other = on_device ? finding.data.begin
                            : finding.mapping
                                ? finding.mapping->twin + (shadow - finding.mapping->host.begin)
                                : 0;
  // Both sides are stale where a new mapping has passed a lost change on.
  if (!finding.mapping || other == 0 || (Cell(other).flags() & flag::stale) != 0) {
    blame_ended_mapping(finding);
  } else if (const std::uint8_t* values = other_value(access, other - index)) {
    // A change to the value that it had already does no harm.
    const Cell cell(access.shadow);
    bool differs = false;
    const std::size_t end =
        std::min(access.data.size, index + (finding.mapping->host.end() - finding.data.begin));
    for (; index < end; ++index)
      differs |=
          ((&cell.flags())[index] & flag::stale) != 0 && values[index] != access.value(index);
    if (!differs) return;
  }
  if (!is_new(bug, access.site)) return;
  if (const auto& mapping = finding.mapping; mapping && !finding.mapping_has_ended) {
    finding.writers = on_device ? writers_of_stale(mapping->twin_range(), mapping->host.begin)
                                : writers_of_stale(mapping->host, mapping->twin);
    finding.writers.push_back(finding.other);
  }
  report(std::move(finding));
}

void report_unwritten(const Access& access) {
  Finding finding = finding_at(Bug::unwritten_read, access, access.shadow);
  if (!finding.mapping) blame_ended_mapping(finding);
  finding.other = Site::unknown;
  finding.on_device = (Cell(access.shadow).flags() & flag::device) != 0 &&
                      (thread.in_kernel || access.library_verb != nullptr);
  trace_unwritten(access.shadow, finding);
  if (const auto block = find_heap_block(finding.data)) finding.allocation = block->range;
  for (auto& [label, device] : records().devices) {
    if (const auto* entry = device.user_memory.find(finding.data))
      finding.allocation = entry->first;
  }
  report(std::move(finding));
}

void check_read(const Access& access, Flags found, Flags in_all) {
  const Cell cell(access.shadow);
  const std::span flags(&cell.flags(), access.data.size);
  // Padding makes a struct's copy partly unwritten.
  if ((in_all & flag::unwritten) != 0) {
    const std::span values(static_cast<const std::uint8_t*>(to_pointer(access.data.begin)),
                           flags.size());
    if (std::ranges::any_of(values, [](std::uint8_t value) { return value != poison; }))
      return note_write(access, found);
    if (!is_new(Bug::unwritten_read, access.site)) return;
    const std::lock_guard lock(records().mutex);
    return report_unwritten(access);
  }

  std::optional<std::size_t> first;
  for (std::size_t index = 0; (found & flag::stale) != 0 && index < flags.size(); ++index) {
    if ((flags[index] & flag::stale) == 0) continue;
    if ((&cell.stale_value())[index] != access.value(index)) {
      // Written by a library, or by code that the compiler has not instrumented.
      for (Flags& one : flags) one &= static_cast<Flags>(~flag::stale);
      return;
    }
    if (!first) first = index;
  }
  const Bug bug = (found & flag::device) != 0 ? Bug::stale_device_read : Bug::stale_host_read;
  if (first && !has_seen(bug, access.site)) check_stale(access, *first);
}

void examine_part(const Access& access) {
  const Chunk* chunk = find_chunk(access.shadow);
  Flags found = 0;
  Flags in_all = chunk == nullptr ? 0 : 0xff;
  if (chunk != nullptr) {
    for (const Flags flags :
         std::span(&chunk->flags[access.shadow % Chunk::bytes], access.data.size)) {
      found |= flags;
      in_all &= flags;
    }
  }
  if (found == 0 && !thread.in_kernel) return;
  if (!thread.in_kernel && (found & flag::device) != 0 && access.library_verb == nullptr &&
      !is_shared_with_host(access.data))
    return check_hosts_access(access.data, access.verb(), access.site);

  if ((found & flag::queued) != 0 || (thread.in_kernel && thread.work != 0)) {
    const bool is_atomic = access.kind == Kind::atomic_read || access.kind == Kind::atomic_write;
    const bool is_past = access.library_verb != nullptr && access.writes();
    if (!is_past && (!is_atomic || !thread.in_kernel))
      follow_use({{access.shadow, access.data.size}, access.writes(), access.verb(), access.site},
                 thread.work, thread.in_kernel);
  }
  if (access.writes()) return note_write(access, found);
  if ((found & (flag::stale | flag::unwritten)) != 0)
    check_read(access, found, access.is_copy ? 0 : in_all);
}

bool is_device_memory(HostRange range) {
  const auto has_flag = [](HostAddress address) {
    const Chunk* chunk = find_chunk(address);
    return chunk != nullptr && (chunk->flags[address % Chunk::bytes] & flag::device) != 0;
  };
  return has_flag(range.begin) && has_flag(range.end() - 1);
}

/// Returns where the range's shadow is; nothing if a kernel's access has none.
std::optional<HostAddress> examine_range(HostRange range, Kind kind, HostAddress code, bool is_copy,
                                         const char* library_verb = nullptr) {
  if (thread.in_checker || thread.in_library || thread.is_in_kernels_frames(range.begin)) return {};
  const InChecker own;
  Access access{range, range.begin, kind, Site{code}, is_copy, library_verb};
  if (thread.in_kernel && !is_device_memory(range)) {
    const std::optional<HostAddress> shadow =
        check_kernels_access(range, access.verb(), access.site);
    if (!shadow) return {};
    access.shadow = *shadow;
  }
  for (std::size_t done = 0; done < range.size;) {
    const HostAddress shadow = access.shadow + done;
    const std::size_t bytes = std::min(range.size - done, Chunk::bytes - (shadow % Chunk::bytes));
    examine_part({{range.begin + done, bytes}, shadow, kind, access.site, is_copy, library_verb});
    done += bytes;
  }
  return access.shadow;
}

}  // namespace

void examine(HostRange range, Kind kind, HostAddress code) {
  examine_range(range, kind, code, false);
}

void examine_aggregate(HostRange range, HostAddress code) {
  // Up to a vector register, it may be a load that is not aligned.
  constexpr std::size_t largest_load = 64;
  examine_range(range, Kind::read, code, range.size > largest_load);
}

void on_library_access(HostRange range, LibraryUse use, const char* verb, Site site) {
  examine_range(range, use == LibraryUse::has_written ? Kind::write : Kind::read,
                static_cast<HostAddress>(site), use == LibraryUse::moves, verb);
}

void on_copy(void* to, const void* from, std::size_t bytes, const void* code) {
  if (bytes == 0 || !HostRange::of(from, bytes).valid() || !HostRange::of(to, bytes).valid())
    return;
  const auto source =
      examine_range(HostRange::of(from, bytes), Kind::read, host_address(code), true);
  std::vector<HostRange> unwritten;
  if (source) {
    // Before the write, which may overlap.
    const InChecker own;
    unwritten = unwritten_parts({*source, bytes});
  }
  const auto target =
      examine_range(HostRange::of(to, bytes), Kind::write, host_address(code), true);
  if (!source || !target) return;
  const InChecker own;
  pass_unwritten_on(std::exchange(unwritten, {}), {*source, bytes}, *target,
                    Site{host_address(code)});
}

}  // namespace ferry::check
