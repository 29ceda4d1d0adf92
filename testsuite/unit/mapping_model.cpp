#include "testsuite/unit/mapping_model.hpp"

#include <algorithm>
#include <utility>

namespace ferry::test {

MappingModel::Entry* MappingModel::overlapping(HostRange range) {
  Entry* lowest = nullptr;
  for (Entry& entry : entries) {
    if (!entry.range.overlaps(range)) continue;
    if (lowest == nullptr || entry.range.begin < lowest->range.begin) lowest = &entry;
  }
  return lowest;
}

MappingModel::Causes MappingModel::check(const Construct& construct) {
  Causes causes;
  for (const Item& item : construct.items) {
    if (item.counter == Counter::none && item.copy == Copy::none) continue;
    const Entry* entry = overlapping(item.range);
    if (entry == nullptr && item.if_absent == IfAbsent::fail) causes.insert(Refusal::Cause::absent);
    if (entry != nullptr && !item.implicit && !entry->range.contains(item.range)) {
      causes.insert(Refusal::Cause::partly_present);
    }
  }
  return causes;
}

void MappingModel::copy(HostRange range, const Words& from, Words& to) const {
  for (HostAddress word = range.begin; word < range.end(); word += 8) {
    if (attached.contains(word)) continue;
    to.erase(word);
    if (from.contains(word)) to[word] = from.at(word);
  }
}

void MappingModel::count(const Construct& construct, int step) {
  std::set<std::pair<Entry*, Counter>> counted;
  for (const Item& item : construct.items) {
    Entry* entry = overlapping(item.range);
    if (entry == nullptr || item.counter == Counter::none) continue;
    std::size_t& count = item.counter == Counter::structured ? entry->structured : entry->dynamic;
    const bool counts =
        counted.emplace(entry, item.counter).second || construct.counting == Counting::per_item;
    if (counts && step > 0) ++count;
    if (counts && step < 0 && count > 0) --count;
    if (item.finalize && step < 0) count = 0;
  }
}

void MappingModel::attach(Link& link) {
  const Entry* pointee = overlapping(link.pointee);
  const Entry* holder = overlapping(link.slot);
  if (holder != nullptr && pointee == nullptr && holder->is_new && !holder->was_copied_whole) {
    attached.erase(link.slot.begin);
    device[link.slot.begin] = link.value;
  }
  if (holder == nullptr || pointee == nullptr) {
    link.when = Attach::never;
    return;
  }
  Pointer& pointer = attached[link.slot.begin];
  const bool same = pointer.target == link.value && pointer.pointee_serial == pointee->serial;
  if (link.when == Attach::counted)
    pointer.count = same && !pointee->is_new ? pointer.count + 1 : 1;
  pointer.target = link.value;
  pointer.pointee_serial = pointee->serial;
}

MappingModel::Causes MappingModel::enter(Construct& construct) {
  for (Entry& entry : entries) entry.is_new = false;
  const std::vector<Entry> before = entries;
  for (const Item& item : construct.items) {
    const auto overlaps = [&](const Entry& entry) { return entry.range.overlaps(item.range); };
    if (item.if_absent != IfAbsent::create || std::ranges::any_of(before, overlaps)) continue;
    HostRange range = item.range;
    for (const Entry& entry : entries) range = overlaps(entry) ? range.hull(entry.range) : range;
    std::erase_if(entries, overlaps);
    entries.push_back({.range = range, .is_new = true, .serial = ++serials});
  }
  if (Causes causes = check(construct); !causes.empty()) {
    entries = before;
    return causes;
  }

  for (Item& item : construct.items) {
    item.if_absent = IfAbsent::skip;
    Entry* entry = overlapping(item.range);
    if (entry == nullptr) {
      item.counter = Counter::none;
      item.copy = Copy::none;
      continue;
    }
    item.range = item.range.intersection(entry->range);
    item.skips_parts = true;
    if (copies_to_device(item.copy) && (entry->is_new || item.always)) {
      copy(item.range, host, device);
      entry->was_copied_whole |= item.range == entry->range;
    }
  }
  count(construct, 1);
  for (Link& link : construct.links) attach(link);
  return {};
}

MappingModel::Causes MappingModel::exit(Construct construct) {
  std::erase_if(construct.items, [this](const Item& item) {
    const Entry* entry = overlapping(item.range);
    return item.skips_parts && entry != nullptr && !entry->range.contains(item.range);
  });
  if (Causes causes = check(construct); !causes.empty()) return causes;
  count(construct, -1);
  const auto ends = [](const Entry& entry) { return entry.structured + entry.dynamic == 0; };
  for (const Item& item : construct.items) {
    const Entry* entry = overlapping(item.range);
    if (entry != nullptr && copies_to_host(item.copy) && (ends(*entry) || item.always)) {
      copy(item.range.intersection(entry->range), device, host);
    }
  }
  for (const Link& link : construct.links) {
    const auto found = attached.find(link.slot.begin);
    if (link.when != Attach::counted || found == attached.end() || found->second.count == 0)
      continue;
    if (!link.finalize && --found->second.count > 0) continue;
    attached.erase(found);
    copy(link.slot, host, device);
  }
  for (const Entry& entry : entries) {
    const auto inside = [&](const auto& word) {
      return ends(entry) && entry.range.contains(word.first);
    };
    std::erase_if(attached, inside);
    std::erase_if(device, inside);
  }
  std::erase_if(entries, ends);
  return {};
}

MappingModel::Causes MappingModel::update(const Construct& construct) {
  if (Causes causes = check(construct); !causes.empty()) return causes;
  for (const Item& item : construct.items) {
    const Entry* entry = overlapping(item.range);
    if (entry == nullptr) continue;
    const HostRange range = item.range.intersection(entry->range);
    if (copies_to_device(item.copy)) copy(range, host, device);
  }
  for (const Item& item : construct.items) {
    const Entry* entry = overlapping(item.range);
    if (entry != nullptr && copies_to_host(item.copy)) {
      copy(item.range.intersection(entry->range), device, host);
    }
  }
  return {};
}

}  // namespace ferry::test
