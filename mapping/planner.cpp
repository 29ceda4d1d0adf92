// What entries, exits and updates share, and updates themselves.
#include "mapping/planner.hpp"

#include <utility>

namespace ferry {

void Planner::begin(const Construct& construct, Ticket now, Plan& plan) {
  plan.clear();
  plan_ = &plan;
  now_ = now;
  found_.assign(construct.items.size(), nullptr);
}

Planner::Outcome Planner::end(Outcome outcome) {
  for (const Visit& visited : visits_) {
    if (visited.mapping == nullptr) continue;
    visited.mapping->visit = 0;
    if (outcome && visited.created) table_.erase(*visited.mapping);
  }
  visits_.clear();
  for (const auto& [mapping, range] : replaced_) table_.unhide(*mapping, range);
  replaced_.clear();
  return outcome;
}

Planner::Visit& Planner::visit(Mapping& mapping) {
  if (mapping.visit == 0) {
    visits_.push_back({.mapping = &mapping});
    mapping.visit = static_cast<std::uint32_t>(visits_.size());
    plan_->come_after(mapping, now_);
  }
  return visits_[mapping.visit - 1];
}

bool Planner::should_count(const Construct& construct, const Item& item, Mapping& mapping) {
  if (item.counter == Counter::none) return false;
  Visit& visited = visit(mapping);
  bool& counted =
      item.counter == Counter::structured ? visited.counted_structured : visited.counted_dynamic;
  return !std::exchange(counted, true) || construct.counting == Counting::per_item;
}

Planner::Outcome Planner::check_found(const Item& item, const Mapping* found) {
  if (found == nullptr) {
    if (item.if_absent == IfAbsent::fail) return Refusal{Refusal::Cause::absent, item.range};
  } else if (!item.is_served_by(found->host)) {
    return Refusal{Refusal::Cause::partly_present, item.range, found->host};
  }
  return {};
}

Planner::Outcome Planner::resolve_existing(const Construct& construct) {
  for (std::size_t index = 0; index < construct.items.size(); ++index) {
    const Item& item = construct.items[index];
    if (!item.range.valid()) return Refusal{Refusal::Cause::invalid_range, item.range};
    if (item.counter == Counter::none && item.copy == Copy::none &&
        item.if_absent != IfAbsent::fail) {
      continue;
    }
    Mapping* found = table_.find(item.range);
    if (found != nullptr && item.skips_parts && !found->host.contains(item.range)) found = nullptr;
    if (Outcome refusal = check_found(item, found)) return refusal;
    if (found != nullptr && ignores(*found, item)) found = nullptr;
    if (found != nullptr) visit(*found);
    found_[index] = found;
  }
  return {};
}

/// Leaves attached pointers out: the two sides hold different values there, and both are right.
void Planner::add_transfers(const Mapping& mapping, HostRange range,
                            std::vector<Transfer>& transfers) {
  range = range.intersection(mapping.host);
  HostAddress next = range.begin;
  while (next < range.end()) {
    const Attachment* attached =
        mapping.attachments == 0 ? nullptr
                                 : table_.first_attachment(HostRange::between(next, range.end()));
    const HostAddress stop = attached == nullptr ? range.end() : attached->slot;
    if (stop > next)
      transfers.push_back({HostRange::between(next, stop), mapping.translate(next), mapping.name});
    next = attached == nullptr ? stop : stop + pointer_bytes;
  }
}

Mapping* Planner::find_holder(const Link& link) {
  if (link.when == Attach::never) return nullptr;
  const HostRange pointer{link.slot.begin, pointer_bytes};
  Mapping* holder = table_.find(pointer);
  return holder != nullptr && holder->host.contains(pointer) ? holder : nullptr;
}

Planner::Outcome Planner::update(const Construct& construct, Ticket now, Plan& plan) {
  begin(construct, now, plan);
  plan.writes_seen_memory = true;
  if (const Outcome refusal = resolve_existing(construct)) return end(refusal);
  for (std::size_t index = 0; index < construct.items.size(); ++index) {
    const Item& item = construct.items[index];
    if (found_[index] == nullptr) continue;
    const auto add_to = [&](std::vector<Transfer>& transfers) {
      if (!item.copies_pointers) return add_transfers(*found_[index], item.range, transfers);
      transfers.push_back({item.range, found_[index]->translate(item.range.begin)});
    };
    if (copies_to_device(item.copy)) add_to(plan.uploads);
    if (copies_to_host(item.copy)) {
      add_to(plan.downloads);
      found_[index]->named_by_kernel = false;
    }
  }
  return end({});
}

}  // namespace ferry
