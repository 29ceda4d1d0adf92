// Entry: find or create every mapping and allocate, which can fail; then count, upload, link and
// resolve the arguments, which cannot.
#include <algorithm>

#include "mapping/planner.hpp"

namespace ferry {
namespace {

bool may_create(const Item& item) {
  return item.if_absent == IfAbsent::create || item.if_absent == IfAbsent::adopt;
}

}  // namespace

Planner::Outcome Planner::enter(Construct& construct, Scope scope, BlockSource& source, Ticket now,
                                Plan& plan) {
  begin(construct, now, plan);
  layout_.clear();
  open_group_ = no_index;
  Outcome refusal = resolve_entry(construct);
  if (!refusal && scope != Scope::data) refusal = check_groups(construct);
  if (!refusal) extend_to_bases(construct, Extend::created);
  if (!refusal) refusal = resolve_arguments(construct);
  if (!refusal && !layout_.allocate(source, plan)) refusal = Refusal{Refusal::Cause::shortfall};
  if (!refusal && scope != Scope::data && plan.gather != Plan::Gather::nothing) {
    gather_reach(construct);
    if (!source.admits(plan.reach)) {
      layout_.put_back(source);
      refusal = Refusal{Refusal::Cause::not_resident};
    }
  }
  if (refusal) return end(refusal);

  commit_roles(construct, scope);
  place_created(scope);
  extend_to_bases(construct, Extend::all);
  commit_gaps(construct);
  commit_items(construct);
  for (Link& link : construct.links) commit_link(link, construct.matching);
  commit_arguments(construct);
  if (scope != Scope::data || plan.writes_seen_memory) seen_until_ = now.sequence;
  return end({});
}

Planner::Outcome Planner::resolve_entry(const Construct& construct) {
  bool absorbed = false;
  for (std::size_t index = 0; index < construct.items.size(); ++index) {
    const Item& item = construct.items[index];
    if (!item.range.valid()) return Refusal{Refusal::Cause::invalid_range, item.range};
    if (item.range.empty() || !may_create(item)) continue;
    Mapping* found = table_.find(item.range);
    if (found != nullptr && !found->host.contains(item.range) && replace_placeholders(item)) {
      found = table_.find(item.range);
      absorbed = true;
    }
    if (found == nullptr) {
      found = &create(item, item.range, piece_for(item));
    } else if (!item.implicit && table_.is_in_gap(item.range)) {
      return Refusal{Refusal::Cause::scattered_members, item.range, found->host};
    } else if (!found->host.contains(item.range)) {
      if (Mapping* grown = absorb_created(item)) {
        found = grown;
        absorbed = true;
      }
    }
    found_[index] = found;
  }

  // Only now can the other items be looked up: they may lie in what the first pass created.
  for (std::size_t index = 0; index < construct.items.size(); ++index) {
    const Item& item = construct.items[index];
    Mapping*& found = found_[index];
    if (found == nullptr || absorbed) found = table_.find(item.range);
    if (Outcome refusal = check_found(item, found)) return refusal;
    if (found == nullptr) continue;
    const std::uint32_t piece = visit(*found).piece;
    if (piece != no_index && copies_to_device(item.copy)) layout_[piece].sent = true;
  }
  return {};
}

/// The piece that a new mapping goes into: its group's, a new one, or none if it needs no memory.
std::uint32_t Planner::piece_for(const Item& item) {
  if (item.if_absent == IfAbsent::adopt) return no_index;
  const LinkedGlobal* global = table_.linked_globals().find(item.range);
  if (global != nullptr && global->reached == LinkedGlobal::Reached::in_place) return no_index;
  if (item.group == no_index || item.group != open_group_) {
    open_group_ = item.group;
    open_group_piece_ = layout_.add({.host = item.range, .users = 0});
  }
  return open_group_piece_;
}

Mapping& Planner::create(const Item& item, HostRange range, std::uint32_t piece) {
  Mapping& mapping = table_.insert(range, Owner::ferry);
  mapping.site = plan_->site;
  mapping.name = item.name;
  if (item.holds_pointers) mapping.role = Role::placeholder;
  Visit& visited = visit(mapping);
  visited.created = true;
  visited.adopted = item.if_absent == IfAbsent::adopt;
  visited.piece = piece;
  if (piece != no_index) {
    Piece& bytes = layout_[piece];
    bytes.host = bytes.host.hull(range);
    bytes.alignment = std::max(bytes.alignment, item.alignment);
    ++bytes.users;
  }
  return mapping;
}

/// Clauses have no order, so sections of one construct that overlap become one mapping. Null if
/// the item also overlaps data that was present before.
Mapping* Planner::absorb_created(const Item& item) {
  for (HostAddress next = item.range.begin; next < item.range.end();) {
    Mapping* found = table_.find(HostRange::between(next, item.range.end()));
    if (found == nullptr) break;
    if (!visit(*found).created) return nullptr;
    next = found->host.end();
  }
  HostRange range = item.range;
  Item widest = item;
  std::uint32_t piece = no_index;
  while (Mapping* found = table_.find(item.range)) {
    Visit& visited = visit(*found);
    if (visited.piece != no_index) {
      piece = visited.piece;
      widest.alignment = std::max(widest.alignment, layout_[piece].alignment);
      --layout_[piece].users;
    }
    range = range.hull(found->host);
    visited.mapping = nullptr;
    table_.erase(*found);
  }
  widest.range = range;
  return &create(widest, range, piece == no_index ? piece_for(widest) : piece);
}

/// A kernel reaches all members of a struct from one base address.
Planner::Outcome Planner::check_groups(const Construct& construct) {
  std::size_t first = 0;
  for (std::size_t index = 1; index < construct.items.size(); ++index) {
    const Item& item = construct.items[index];
    if (found_[index] == nullptr) continue;
    if (found_[first] == nullptr || item.group == no_index ||
        item.group != construct.items[first].group) {
      first = index;
      continue;
    }
    const Visit leader = visit(*found_[first]);
    const Visit member = visit(*found_[index]);
    const bool together = leader.created || member.created
                              ? leader.created == member.created && leader.piece == member.piece
                              : leader.mapping->translate(0) == member.mapping->translate(0);
    if (!together) {
      return Refusal{Refusal::Cause::scattered_members, item.range, leader.mapping->host};
    }
  }
  return {};
}

/// New mappings come first, since the construct's own pointers may match them, and a refusal erases
/// them anyway.
void Planner::extend_to_bases(const Construct& construct, Extend which) {
  for (const auto [base, section] : construct.bases) {
    Mapping* mapping = table_.find(HostRange{section});
    if (mapping == nullptr) continue;
    if (which == Extend::all || (mapping->visit != 0 && visit(*mapping).created))
      table_.extended_ranges().add(*mapping, base);
  }
}

Planner::Outcome Planner::resolve_arguments(const Construct& construct) {
  sources_.assign(construct.arguments.size(), {});
  for (std::size_t index = 0; index < construct.arguments.size(); ++index) {
    const Argument& argument = construct.arguments[index];
    if (!argument.range.valid()) return Refusal{Refusal::Cause::invalid_range, argument.range};
    Source& source = sources_[index];
    switch (argument.kind) {
      case Argument::Kind::literal:
        break;
      case Argument::Kind::address:
        if (argument.item != no_index) source.mapping = found_[argument.item];
        if (source.mapping == nullptr)
          source.mapping = table_.find_pointee(argument.range, construct.matching);
        if (source.mapping != nullptr) {
          visit(*source.mapping);
        } else if (argument.if_absent == Argument::IfAbsent::fail &&
                   !table_.empty_sections().has(argument.range.begin)) {
          return Refusal{Refusal::Cause::absent, argument.range};
        }
        break;
      case Argument::Kind::private_copy:
      case Argument::Kind::scratch:
        if (argument.range.empty()) break;
        source.piece = layout_.add({.host = argument.range,
                                    .alignment = argument.alignment,
                                    .sent = argument.kind == Argument::Kind::private_copy});
        break;
      case Argument::Kind::table:
        if (argument.count == 0) break;
        source.piece = layout_.add(
            {.host = {0, argument.count * pointer_bytes}, .sent = true, .is_table = true});
        break;
    }
  }
  return {};
}

void Planner::place_created(Scope scope) {
  for (const Visit& visited : visits_) {
    if (!visited.created || visited.mapping == nullptr) continue;
    Mapping& mapping = *visited.mapping;
    const LinkedGlobal* global = table_.linked_globals().find(mapping.host);
    DeviceAddress address{mapping.host.begin};
    if (visited.piece != no_index) {
      const Piece& piece = layout_[visited.piece];
      address = piece.device + (mapping.host.begin - piece.host.begin);
      mapping.block = piece.block;
      ++piece.block->users;
      piece.block->shared = scope == Scope::data;
    } else if (global != nullptr && !visited.adopted) {
      address = global->address + (mapping.host.begin - global->host.begin);
    }
    table_.place(mapping, address);
    if (plan_->keeps_record) plan_->record.mapped.push_back({mapping.host, address, mapping.name});
    mapping.ready = now_;
    plan_->writes_seen_memory |= visited.piece == no_index || global != nullptr;
    if (global != nullptr && global->reached == LinkedGlobal::Reached::through_pointer) {
      plan_->patches.push_back({global->address, bits(mapping.translate(global->host.begin))});
    }
  }
}

void Planner::commit_gaps(const Construct& construct) {
  for (const HostRange gap : construct.gaps) {
    Mapping* holder = table_.find(gap);
    if (holder == nullptr || !visit(*holder).created) continue;
    // The item that spans the members is the one that may cover it.
    const auto names_it = [gap](const Item& item) { return item.range.overlaps(gap); };
    if (std::ranges::count_if(construct.items, names_it) == 1) table_.add_gap(gap);
  }
}

void Planner::commit_items(Construct& construct) {
  for (std::size_t index = 0; index < construct.items.size(); ++index) {
    Item& item = construct.items[index];
    if (item.if_absent == IfAbsent::note) {
      table_.empty_sections().note(item.range.begin);
      continue;
    }
    item.if_absent = IfAbsent::skip;
    if (found_[index] == nullptr) {
      // The exit must leave alone whatever somebody else maps there in the meantime.
      item.counter = Counter::none;
      item.copy = Copy::none;
      continue;
    }
    Mapping& mapping = *found_[index];
    item.range = item.range.intersection(mapping.host);
    // By the exit, the program may have put a smaller mapping in its place.
    item.skips_parts = true;
    if (ignores(mapping, item)) item.counter = Counter::none;
    if (should_count(construct, item, mapping)) mapping.references.acquire(item.counter);
    if (copies_to_device(item.copy) && (item.always || visit(mapping).created)) {
      add_transfers(mapping, item.range, plan_->uploads);
      plan_->writes_seen_memory |= is_seen(mapping);
      visit(mapping).uploaded_whole |= item.range == mapping.host;
    }
  }
}

void Planner::commit_link(Link& link, Matching matching) {
  const Attach when = link.when;
  Mapping* holder = find_holder(link);
  Mapping* pointee =
      holder == nullptr || link.value == 0 ? nullptr : table_.find_pointee(link.pointee, matching);
  if (pointee == nullptr) link.when = Attach::never;
  if (holder == nullptr) {
    if (plan_->keeps_record && when == Attach::counted && table_.find(link.pointee) != nullptr) {
      plan_->record.not_attached.push_back(link.slot.begin);
    }
    return;
  }

  const bool new_holder = visit(*holder).created;
  Attachment* attachment =
      holder->attachments == 0 ? nullptr : table_.find_attachment(link.slot.begin);
  DeviceAddress value{link.value};
  if (pointee == nullptr && link.if_absent == Link::IfAbsent::null && link.value != 0 &&
      new_holder) {
    // As an attachment, so that the null is not copied back.
    if (attachment == nullptr) attachment = &table_.add_attachment(*holder, link.slot.begin);
    attachment->value = value = DeviceAddress::null;
  } else if (pointee == nullptr) {
    // A pointer that was only allocated has no value yet, and regions test it for null.
    const bool needs_value = new_holder && !visit(*holder).uploaded_whole;
    if (!needs_value && link.if_absent == Link::IfAbsent::leave) return;
    if (!needs_value && attachment == nullptr && when != Attach::always) return;
    if (attachment != nullptr) table_.erase_attachment(*holder, *attachment);
  } else {
    value = pointee->translate(link.value);
    const bool is_new = visit(*pointee).created || new_holder;
    const bool current = !is_new && attachment != nullptr && attachment->value == value;
    if (when == Attach::if_new && !is_new) return;
    if (attachment == nullptr) attachment = &table_.add_attachment(*holder, link.slot.begin);
    attachment->pointee = pointee->host.begin;
    if (when == Attach::counted) attachment->count = current ? attachment->count + 1 : 1;
    if (current && when != Attach::always) return;
    attachment->value = value;
    // Kernels on any queue can now reach the pointee through data that they already use.
    if (!new_holder && pointee->block != nullptr) pointee->block->shared = true;
  }

  if (link.slot.size > pointer_bytes && !new_holder) {
    add_transfers(*holder, {link.slot.begin + pointer_bytes, link.slot.size - pointer_bytes},
                  plan_->uploads);
  }
  plan_->patches.push_back({holder->translate(link.slot.begin), bits(value)});
  if (plan_->keeps_record) {
    plan_->record.attached.push_back(
        {{link.slot.begin, pointer_bytes}, holder->translate(link.slot.begin)});
  }
  plan_->writes_seen_memory |= is_seen(*holder);
  holder->ready = now_;
}

void Planner::commit_arguments(Construct& construct) {
  for (std::size_t index = 0; index < construct.arguments.size(); ++index) {
    Argument& argument = construct.arguments[index];
    const Source& source = sources_[index];
    if (source.mapping != nullptr) {
      argument.value = bits(source.mapping->translate(argument.value));
    } else if (argument.if_absent == Argument::IfAbsent::null) {
      argument.value = 0;
    }
    if (source.piece == no_index) continue;
    const Piece& piece = layout_[source.piece];
    ++piece.block->users;
    plan_->held.push_back(piece.block);
    if (plan_->keeps_record) plan_->record.launch_memory.push_back({piece.device, piece.host.size});
    argument.value = bits(piece.device + (argument.value - argument.range.begin));
    if (argument.kind == Argument::Kind::private_copy) {
      plan_->uploads.push_back({argument.range, piece.device});
    }
  }
  for (const Inlay& inlay : construct.inlays) {
    const Piece& copy = layout_[sources_[inlay.copy].piece];
    plan_->patches.push_back(
        {copy.device + (inlay.slot - copy.host.begin), construct.arguments[inlay.word].value});
  }
  for (const Argument& table : construct.arguments) {
    if (table.kind != Argument::Kind::table) continue;
    for (std::uint32_t index = 0; index < table.count; ++index) {
      plan_->patches.push_back({DeviceAddress{table.value + (index * pointer_bytes)},
                                construct.arguments[table.first + index].value});
    }
  }
  plan_->parameters.clear();
  for (const std::uint32_t index : construct.parameters)
    plan_->parameters.push_back(construct.arguments[index].value);
}

}  // namespace ferry
