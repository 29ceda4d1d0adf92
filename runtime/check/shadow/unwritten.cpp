#include "runtime/check/shadow/unwritten.hpp"

#include "runtime/check/shadow/lifetimes.hpp"

namespace ferry::check {
namespace {

std::optional<Mapped> mapping_behind(HostRange unwritten) {
  Records& all = records();
  if (const auto* entry = all.moved.find(unwritten)) return entry->second.source;
  if (const auto* entry = all.by_twin.find(unwritten)) return entry->second;
  if (const Mapped* mapping = all.find_mapping(unwritten)) return *mapping;
  if (const auto* entry = all.ended.find(unwritten)) return entry->second.mapping;
  return {};
}

}  // namespace

std::vector<HostRange> unwritten_parts(HostRange range) {
  std::vector<HostRange> parts;
  const auto is_unwritten = [](Flags flags) { return (flags & flag::unwritten) != 0; };
  for (HostAddress next = range.begin; next < range.end();) {
    const HostAddress start = next;
    next = std::min(range.end(), align_up(next + 1, Chunk::bytes));
    const Chunk* chunk = find_chunk(start);
    if (chunk == nullptr) continue;
    const std::span flags(&chunk->flags[start % Chunk::bytes], next - start);
    Flags found = 0;
    for (const Flags one : flags) found |= one;
    if (!is_unwritten(found)) continue;
    for (auto first = std::ranges::find_if(flags, is_unwritten); first != flags.end();) {
      const auto last = std::find_if_not(first, flags.end(), is_unwritten);
      parts.push_back({start + static_cast<std::size_t>(first - flags.begin()),
                       static_cast<std::size_t>(last - first)});
      first = std::find_if(last, flags.end(), is_unwritten);
    }
  }
  return parts;
}

void pass_unwritten_on(const std::vector<HostRange>& parts, HostRange source, HostAddress target,
                       Site site) {
  if (parts.empty()) return;
  for (const HostRange part : parts)
    change_flags({target + (part.begin - source.begin), part.size}, 0xff, flag::unwritten);
  note_if_on_stack({target, source.size});
  // Programs copy too many structs with padding to keep a record of each.
  constexpr std::size_t least_traced = 256;
  if (source.size < least_traced && parts.front() != source) return;
  const std::lock_guard lock(records().mutex);
  records().moved.put({target, source.size}, {site, mapping_behind(parts.front())});
}

void receive_unwritten(const std::vector<HostRange>& parts, Site site) {
  if (parts.empty()) return;
  HostRange target = parts.front();
  for (const HostRange part : parts) {
    change_flags(part, 0xff, flag::unwritten);
    target = target.hull(part);
  }
  note_if_on_stack(target);
  const std::lock_guard lock(records().mutex);
  records().moved.put(target, {site, {}});
}

void trace_unwritten(HostAddress shadow, Finding& finding) {
  // An update may have taken it to the other side since.
  for (const HostAddress address : {shadow, finding.data.begin}) {
    const auto* entry = records().moved.find({address, 1});
    if (entry == nullptr || (Cell(address).flags() & flag::unwritten) == 0) continue;
    finding.other = entry->second.copy;
    finding.source = entry->second.source;
    return;
  }
}

}  // namespace ferry::check
