#include "runtime/check/shadow/stray_access.hpp"

#include "runtime/check/report/findings.hpp"
#include "runtime/check/shadow/code.hpp"
#include "runtime/check/shadow/heap.hpp"
#include "runtime/check/shadow/shadow.hpp"
#include "runtime/source/debug/debug_file.hpp"

namespace ferry::check {
namespace {

/// Memory that this thread has found a kernel may use, and how far its shadow lies from it.
struct Allowed {
  HostRange range{};
  std::optional<HostAddress> distance{};
};

/// Sections are guarded on both sides, so the nearest is the one that was meant.
const Mapped* nearest_mapping(HostRange range) {
  constexpr std::size_t farthest = std::size_t{32} << 20U;
  for (std::size_t reach = 1; reach <= farthest; reach *= 2) {
    const auto* entry = records().by_twin.find({range.begin - reach, range.size + (2 * reach)});
    if (entry != nullptr) return &entry->second;
  }
  return nullptr;
}

/// GCC's code names every `declare` variable so, and compilers keep constants of their own in
/// writable data. Those have names that no program can spell.
bool is_hosts_variable(HostAddress address, bool in_image) {
  if (!is_instrumented(address) || is_device_image(address)) return false;
  if (!in_image && records().questions.may_be_unlisted_global(address)) return false;
  const auto file = DebugFile::holding(address);
  return file != nullptr &&
         std::ranges::any_of(file->data_symbols(), [address](const DebugFile::Symbol& symbol) {
           const std::string name = symbol.range.contains(address) ? plain_name(symbol.name) : "";
           return !name.empty() && name.front() != '.' && name.front() != '_' &&
                  symbol.name.find('@') == std::string_view::npos && !name.starts_with("std::") &&
                  !name.starts_with("guard variable");
         });
}

/// Nothing if the access is wrong, which has then been reported.
std::optional<Allowed> judge(HostRange range, const char* verb, Site site) {
  Records& all = records();
  const std::lock_guard lock(all.mutex);
  const auto* entry =
      all.kernels_device == nullptr ? nullptr : all.kernels_device->by_host.find({range.begin, 1});
  const Mapped* mapping = entry == nullptr ? nullptr : &entry->second;
  const bool in_image = is_device_image(static_cast<HostAddress>(site));
  if (mapping != nullptr && !in_image && mapping->host.contains(range) &&
      (mapping->twin >= alias_offset ||
       (all.questions.may_be_unlisted_global(range.begin) && !is_constant(range)))) {
    return Allowed{mapping->host, mapping->twin - mapping->host.begin};
  }
  if (all.slabs.find(range) != nullptr) {
    report_outside_section(range, verb, site);
    return {};
  }

  constexpr std::size_t page_size = 4096;
  const HostRange page{range.begin / page_size * page_size, page_size};
  if (all.questions.shares_memory() || is_constant(page)) return Allowed{page.hull(range)};
  if (is_constant(range)) return Allowed{range};
  const auto block = find_heap_block(range);
  if (mapping == nullptr && !block && !all.launchers_stack.overlaps(range) &&
      !is_hosts_variable(range.begin, in_image)) {
    const bool is_all_alike =
        !find_heap_block(page) && !is_static(range.begin) && !all.launchers_stack.overlaps(page);
    return Allowed{is_all_alike ? page.hull(range) : range};
  }
  report_host_memory(range, verb, site);
  return {};
}

}  // namespace

void report_outside_section(HostRange range, const char* verb, Site site) {
  if (!is_new(Bug::outside_section, site)) return;
  Finding finding{.bug = Bug::outside_section, .site = site, .verb = verb, .data = range};
  const Mapped* mapping = nearest_mapping(range);
  // Farther than its guard, it could as well be one that has ended.
  const std::size_t reach =
      mapping == nullptr ? 0 : std::max<std::size_t>(2 * mapping->host.size, 2048);
  if (mapping != nullptr &&
      HostRange{mapping->twin - reach, mapping->host.size + (2 * reach)}.overlaps(range)) {
    finding.mapping = *mapping;
    finding.data.begin = mapping->host.begin + (range.begin - mapping->twin);
  }
  report(std::move(finding));
}

void report_host_memory(HostRange range, const char* verb, Site site) {
  if (!is_new(Bug::host_memory_in_kernel, site)) return;
  DeviceRecords* device = records().kernels_device;
  const auto* entry = device == nullptr ? nullptr : device->by_host.find({range.begin, 1});
  const auto block = find_heap_block(range);
  report({.bug = Bug::host_memory_in_kernel,
          .site = site,
          .verb = verb,
          .data = range,
          .mapping = entry == nullptr ? std::nullopt : std::optional(entry->second),
          .other = block ? block->site : Site::unknown,
          .allocation = block ? block->range : HostRange{}});
}

std::optional<HostAddress> check_kernels_access(HostRange range, const char* verb, Site site) {
  struct Recent {
    std::uint64_t generation = 0;
    std::array<Allowed, 16> allowed{};
    std::size_t next = 0;
  };
  static constinit thread_local Recent recent;
  if (const std::uint64_t generation = records().generation.load(); recent.generation != generation)
    recent = {generation};
  auto known = std::ranges::find_if(
      recent.allowed, [range](const Allowed& one) { return one.range.contains(range); });
  if (known == recent.allowed.end()) {
    if (has_seen(Bug::host_memory_in_kernel, site) || has_seen(Bug::outside_section, site))
      return {};
    const std::optional<Allowed> allowed = judge(range, verb, site);
    if (!allowed) return {};
    known = recent.allowed.begin() + (recent.next++ % recent.allowed.size());
    *known = *allowed;
  }
  return known->distance ? std::optional(range.begin + *known->distance) : std::nullopt;
}

bool is_shared_with_host(HostRange range) {
  Records& all = records();
  if (!all.questions.shares_memory()) return false;
  static constinit thread_local std::pair<std::uint64_t, HostRange> recent{};
  if (recent.first == all.generation.load() && recent.second.contains(range)) return true;
  const std::lock_guard lock(all.mutex);
  for (auto& [label, device] : all.devices) {
    const auto* entry = device.user_memory.find(range);
    if (entry == nullptr) continue;
    recent = {all.generation.load(), entry->first};
    return true;
  }
  return false;
}

void check_hosts_access(HostRange range, const char* verb, Site site) {
  // The dynamic loader runs an image's destructors.
  if (is_device_image(static_cast<HostAddress>(site)) || !is_new(Bug::device_pointer_on_host, site))
    return;
  Records& all = records();
  const std::lock_guard lock(all.mutex);
  Finding finding{.bug = Bug::device_pointer_on_host, .site = site, .verb = verb, .data = range};
  if (const auto* entry = all.by_twin.find(range)) finding.mapping = entry->second;
  for (auto& [label, device] : all.devices) {
    if (const auto* entry = device.user_memory.find(range))
      std::tie(finding.allocation, finding.other) = *entry;
  }
  report(std::move(finding));
}

}  // namespace ferry::check
