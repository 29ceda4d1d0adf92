#include "mapping/present_table.hpp"

#include <cassert>
#include <iterator>
#include <utility>

namespace ferry {

Mapping& PresentTable::insert(HostRange range, Owner owner) {
  assert(!range.empty() && search(range) == nullptr);
  Mapping& mapping = mappings_.make({.host = range, .owner = owner});
  by_host_.insert(mapping);
  return mapping;
}

void PresentTable::place(Mapping& mapping, DeviceAddress address) {
  mapping.device = address;
  if (keeps_by_device_) by_device_.emplace(address, &mapping);
}

void PresentTable::erase(Mapping& mapping) {
  const HostRange range = mapping.host;
  hide(mapping);
  erase_hidden(mapping, range);
}

void PresentTable::hide(Mapping& mapping) {
  by_host_.erase(mapping);
  mapping.host = {};
}

void PresentTable::erase_hidden(Mapping& mapping, HostRange range) {
  while (mapping.attachments > 0) erase_attachment(mapping, *first_attachment(range));
  if (!gaps_.empty()) gaps_.erase(gaps_.upper_bound(range.begin), gaps_.upper_bound(range.end()));
  if (mapping.is_extended) extended_.erase(mapping, range.begin);
  if (keeps_by_device_) by_device_.erase({mapping.device, &mapping});
  mappings_.recycle(mapping);
}

void PresentTable::unhide(Mapping& mapping, HostRange range) {
  mapping.host = range;
  by_host_.insert(mapping);
  // The index by device address may have been started in the meantime.
  place(mapping, mapping.device);
}

Mapping* PresentTable::find(HostRange range) {
  if (range.empty()) range.size = 1;
  Mapping*& recent = recent_[range.begin * 0x9e3779b97f4a7c15U >> (64 - recent_bits)];
  if (recent == nullptr || !recent->host.contains(range.begin)) recent = search(range);
  if (recent != nullptr) last_found_ = recent;
  return recent;
}

Mapping* PresentTable::search(HostRange range) {
  // Loops come back to their mappings in the order in which they made them.
  if (last_found_ != nullptr) {
    for (Mapping* neighbour : NodePool<Mapping>::neighbours(*last_found_)) {
      if (neighbour->host.contains(range.begin)) return neighbour;
    }
  }
  Mapping* found = by_host_.find([range](const Mapping& mapping) {
    if (range.begin >= mapping.host.end()) return 1;
    return range.begin < mapping.host.begin && !range.contains(mapping.host.begin) ? -1 : 0;
  });
  if (found == nullptr || found->host.begin <= range.begin) return found;
  return by_host_.first_not(
      [range](const Mapping& mapping) { return mapping.host.end() <= range.begin; });
}

/// A pointer that could be either is more likely to be one array's base than another's end.
Mapping* PresentTable::find_pointee(HostRange range, Matching matching) {
  Mapping* found = find(range);
  if (found != nullptr || !range.empty() || range.begin == 0) return found;
  found = extended_.with_base(range.begin);
  if (found != nullptr || matching == Matching::narrow) return found;
  found = find(HostRange{range.begin - 1, 1});
  return found != nullptr ? found : extended_.holding(range.begin);
}

Mapping* PresentTable::find(DeviceRange range) {
  if (!std::exchange(keeps_by_device_, true)) {
    for_each([this](Mapping& mapping) { by_device_.emplace(mapping.device, &mapping); });
  }
  const auto after = by_device_.lower_bound({range.end(), nullptr});
  Mapping* found = after == by_device_.begin() ? nullptr : std::prev(after)->second;
  return found != nullptr && found->device_range().overlaps(range) ? found : nullptr;
}

Attachment* PresentTable::find_attachment(HostAddress slot) {
  return attachments_.find([slot](const Attachment& attachment) {
    if (slot == attachment.slot) return 0;
    return slot < attachment.slot ? -1 : 1;
  });
}

Attachment* PresentTable::first_attachment(HostRange range) {
  Attachment* found = attachments_.first_not([range](const Attachment& attachment) {
    return attachment.slot + pointer_bytes <= range.begin;
  });
  return found != nullptr && found->slot < range.end() ? found : nullptr;
}

Attachment& PresentTable::add_attachment(Mapping& holder, HostAddress slot) {
  Attachment& attachment = attachment_nodes_.make({.slot = slot});
  attachments_.insert(attachment);
  if (holder.attachments++ == 0 && holder.owner == Owner::image)
    globals_with_attachments_.insert(&holder);
  return attachment;
}

void PresentTable::erase_attachment(Mapping& holder, Attachment& attachment) {
  attachments_.erase(attachment);
  attachment_nodes_.recycle(attachment);
  if (--holder.attachments == 0 && holder.owner == Owner::image)
    globals_with_attachments_.erase(&holder);
}

void PresentTable::add_globals(std::vector<Mapping*>& mappings) {
  mappings.insert(mappings.end(), globals_with_attachments_.begin(),
                  globals_with_attachments_.end());
  linked_globals_.for_each([&](const LinkedGlobal& global) {
    for_each_in(global.host, [&](Mapping& mapping) { mappings.push_back(&mapping); });
  });
}

void PresentTable::add_attached(std::vector<Mapping*>& mappings) {
  std::erase_if(mappings, [](Mapping* mapping) { return std::exchange(mapping->listed, true); });
  for (std::size_t index = 0; index < mappings.size(); ++index) {
    HostRange rest = mappings[index]->host;
    for (std::uint32_t left = mappings[index]->attachments; left > 0; --left) {
      const Attachment& attachment = *first_attachment(rest);
      rest = HostRange::between(attachment.slot + pointer_bytes, rest.end());
      Mapping* pointee = find(HostRange{attachment.pointee});
      if (pointee != nullptr && !std::exchange(pointee->listed, true)) mappings.push_back(pointee);
    }
  }
  for (Mapping* mapping : mappings) mapping->listed = false;
}

bool PresentTable::is_in_gap(HostRange range) const {
  const auto gap = gaps_.lower_bound(range.end());
  return gap != gaps_.end() && gap->second <= range.begin;
}

}  // namespace ferry
