// Exit: count down, then decide downloads and releases from the final counts.
#include "mapping/planner.hpp"

namespace ferry {

Planner::Outcome Planner::exit(const Construct& construct, Scope scope, Ticket now, Plan& plan) {
  begin(construct, now, plan);
  if (const Outcome refusal = resolve_existing(construct)) return end(refusal);

  for (const Link& link : construct.links) {
    if (link.must_be_attached && link.when == Attach::counted &&
        table_.find_attachment(link.slot.begin) == nullptr) {
      return end(Refusal{Refusal::Cause::not_attached, link.slot});
    }
  }

  count_down_attachments(construct);
  for (std::size_t index = 0; index < construct.items.size(); ++index) {
    const Item& item = construct.items[index];
    if (item.if_absent == IfAbsent::note) table_.empty_sections().forget(item.range.begin);
    Mapping* mapping = found_[index];
    if (mapping == nullptr || item.counter == Counter::none) continue;
    if (should_count(construct, item, *mapping)) mapping->references.release(item.counter);
    if (item.finalize) mapping->references.release_all(item.counter);
  }

  for (std::size_t index = 0; index < construct.items.size(); ++index) {
    const Item& item = construct.items[index];
    const Mapping* mapping = found_[index];
    if (mapping == nullptr || !copies_to_host(item.copy)) continue;
    if (!item.always && !mapping->unused()) continue;
    add_transfers(*mapping, item.range, plan.downloads);
    if (!mapping->unused()) continue;
    if (mapping->last_kernel.queue != now.queue) plan.after.push_back(mapping->last_kernel);
    plan.after_blocking_kernels |= mapping->several_kernels;
  }
  restore_detached(construct);

  for (Visit& visited : visits_) {
    const bool ends = visited.mapping->unused();
    leave(*visited.mapping, scope);
    if (ends) visited.mapping = nullptr;
  }
  plan.drop_held();
  return end({});
}

/// The attachments stay in the table for now, so that downloads still skip them.
void Planner::count_down_attachments(const Construct& construct) {
  detached_.assign(construct.links.size(), false);
  for (std::size_t index = 0; index < construct.links.size(); ++index) {
    const Link& link = construct.links[index];
    if (link.when != Attach::counted) continue;
    Attachment* attachment = table_.find_attachment(link.slot.begin);
    if (attachment == nullptr || attachment->count == 0) continue;
    attachment->count = link.finalize ? 0 : attachment->count - 1;
    detached_[index] = attachment->count == 0;
  }
}

void Planner::restore_detached(const Construct& construct) {
  for (std::size_t index = 0; index < construct.links.size(); ++index) {
    if (!detached_[index]) continue;
    const Link& link = construct.links[index];
    Mapping& holder = *find_holder(link);
    table_.erase_attachment(holder, *table_.find_attachment(link.slot.begin));
    if (holder.unused()) continue;
    visit(holder);
    add_transfers(holder, {link.slot.begin, pointer_bytes}, plan_->uploads);
    // Only a copy can make use of a detached pointer, so having been in a kernel does not count.
    plan_->writes_seen_memory |= was_exposed_ || holder.block == nullptr;
    if (is_seen(holder)) seen_until_ = now_.sequence;
    holder.ready = now_;
  }
}

void Planner::leave(Mapping& mapping, Scope scope) {
  if (!mapping.unused()) return let_go(mapping, scope, now_);
  if (plan_->keeps_record)
    plan_->record.unmapped.push_back({mapping.host, mapping.device, mapping.name});
  release_memory(mapping);
  table_.erase(mapping);
}

void Planner::release_memory(const Mapping& mapping) {
  if (mapping.block == nullptr) return;
  if (mapping.standing != Standing::ordinary)
    plan_->ended_standings.emplace_back(mapping.block->slab, mapping.standing);
  plan_->drop_user(*mapping.block);
}

}  // namespace ferry
