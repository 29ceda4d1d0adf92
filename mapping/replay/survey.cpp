#include "mapping/replay/survey.hpp"

namespace ferry {

Mapping* Survey::add(Mapping* mapping, bool detail) {
  findings_.push_back(mapping == nullptr ? Finding{}
                                         : Finding{mapping->host, mapping->device, mapping->role,
                                                   mapping->attachments > 0, detail});
  mappings_.push_back(mapping);
  return mapping;
}

/// A pointer can match from outside in several ways, and the construct's own data competes with
/// those.
void Survey::add_pointee(PresentTable& table, HostRange range, Matching matching) {
  Mapping* found = table.find_pointee(range, matching);
  add(found, found != nullptr && range.empty() && table.extended_ranges().has(*found, range.begin));
}

bool Survey::add_item(PresentTable& table, const Item& item) {
  if (!item.range.valid() || item.alignment > block_alignment || item.finalize ||
      item.if_absent == IfAbsent::adopt || item.if_absent == IfAbsent::note) {
    return false;
  }
  Mapping* found = table.find(item.range);
  add(found, found != nullptr && table.is_in_gap(item.range));
  if (found == nullptr) return table.linked_globals().find(item.range) == nullptr;
  // Its copies would have to skip whichever pointers are attached.
  const bool may_copy =
      item.copy != Copy::none && (item.always || found->role == Role::placeholder);
  if (may_copy && found->attachments > 0) return false;
  return !item.holds_pointers || found->role != Role::successor;
}

bool Survey::add_link(PresentTable& table, const Link& link, Matching matching) {
  if (link.finalize || !link.pointee.valid()) return false;
  add_pointee(table, link.pointee, matching);
  const Mapping* holder = add(table.find(HostRange{link.slot.begin, pointer_bytes}));
  if (holder == nullptr || holder->attachments == 0) return true;

  const Attachment* attachment = table.find_attachment(link.slot.begin);
  findings_.push_back(attachment == nullptr ? Finding{}
                                            : Finding{.host = {attachment->pointee, 1},
                                                      .device = attachment->value,
                                                      .detail = attachment->count > 0});
  mappings_.push_back(nullptr);
  const HostRange rest = HostRange::between(link.slot.begin + pointer_bytes, link.slot.end());
  return rest.empty() || table.first_attachment(rest) == nullptr;
}

bool Survey::take(PresentTable& table, const Construct& construct) {
  findings_.clear();
  mappings_.clear();
  for (const Item& item : construct.items) {
    if (!add_item(table, item)) return false;
  }
  for (const Link& link : construct.links) {
    if (!add_link(table, link, construct.matching)) return false;
  }
  for (const Argument& argument : construct.arguments) {
    if (argument.alignment > block_alignment || argument.if_absent == Argument::IfAbsent::fail ||
        !argument.range.valid())
      return false;
    const bool is_its_item = argument.item != no_index && !argument.range.empty() &&
                             construct.items[argument.item].range == argument.range;
    if (argument.kind == Argument::Kind::address && !is_its_item)
      add_pointee(table, argument.range, construct.matching);
  }
  for (const auto [base, section] : construct.bases) {
    Mapping* found = table.find(HostRange{section});
    add(found, found != nullptr && table.extended_ranges().has(*found, base));
  }
  return true;
}

}  // namespace ferry
