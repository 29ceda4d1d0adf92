// For s.p[0:n], some compilers map the pointer s.p too, which the program has not asked for. Such a
// placeholder gives way when the program maps the struct around it.
#include <utility>

#include "mapping/planner.hpp"

namespace ferry {

/// Hides the placeholders in the item's range, if only they keep it from being mapped.
bool Planner::replace_placeholders(const Item& item) {
  if (item.holds_pointers || item.implicit) return false;
  bool has_placeholders = false;
  bool has_others = false;
  table_.for_each_in(item.range, [&](const Mapping& mapping) {
    if (mapping.visit != 0 && visits_[mapping.visit - 1].created) return;
    const bool gives_way = mapping.role == Role::placeholder && item.range.contains(mapping.host);
    (gives_way ? has_placeholders : has_others) = true;
  });
  if (!has_placeholders || has_others) return false;

  const std::size_t first = replaced_.size();
  table_.for_each_in(item.range, [&](Mapping& mapping) {
    if (mapping.visit == 0 || !visits_[mapping.visit - 1].created)
      replaced_.push_back({&mapping, mapping.host});
  });
  for (std::size_t index = first; index < replaced_.size(); ++index) {
    Mapping& mapping = *replaced_[index].mapping;
    if (mapping.visit != 0) visits_[std::exchange(mapping.visit, 0) - 1].mapping = nullptr;
    table_.hide(mapping);
  }
  return true;
}

void Planner::commit_roles(Construct& construct, Scope scope) {
  const auto names_placeholder = [&](std::size_t index) {
    const Item& item = construct.items[index];
    return found_[index] != nullptr && found_[index]->role == Role::placeholder &&
           !item.holds_pointers && !item.range.empty() && item.counter != Counter::none;
  };
  // One that is large enough stays. What lies between its pointers has no value yet.
  for (std::size_t index = 0; index < found_.size(); ++index) {
    Item& item = construct.items[index];
    if (names_placeholder(index) && !visit(*found_[index]).created) item.always |= !item.implicit;
  }
  // A reference of the program's own must not be lost with it.
  for (std::size_t index = 0; index < found_.size(); ++index) {
    if (names_placeholder(index) && (scope == Scope::data || visit(*found_[index]).created))
      found_[index]->role = Role::ordinary;
  }
  // Attachments end too: the struct is mapped as if its pointers had never been there.
  for (const auto& [mapping, range] : replaced_) {
    if (plan_->keeps_record)
      plan_->record.replaced.push_back({range, mapping->device, mapping->name});
    release_memory(*mapping);
    table_.erase_hidden(*mapping, range);
    table_.find(range)->role = Role::successor;
  }
  replaced_.clear();
}

}  // namespace ferry
