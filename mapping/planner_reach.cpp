// What a kernel can get at, for a device that evicts. It is gathered before the entry is committed.
#include "mapping/planner.hpp"

namespace ferry {

void Planner::gather_reach(const Construct& construct) {
  reachable_.clear();
  for (const Visit& visited : visits_) {
    if (visited.mapping != nullptr && !visited.created) reachable_.push_back(visited.mapping);
  }
  if (plan_->gather == Plan::Gather::all) gather_unnamed(construct);
  // Several items may lie in one mapping.
  for (const bool only_read : {true, false}) {
    for (std::size_t index = 0; plan_->gather == Plan::Gather::all && index < found_.size();
         ++index) {
      if (found_[index] != nullptr && construct.items[index].only_read == only_read)
        visit(*found_[index]).only_read = only_read;
    }
  }
  for (const Mapping* mapping : reachable_) {
    // Those that this construct creates have no block yet.
    if (mapping->block == nullptr) continue;
    const bool only_read =
        mapping->read_only || (mapping->visit != 0 && visits_[mapping->visit - 1].only_read);
    plan_->reach.push_back({mapping->block->slab, !only_read, true});
  }
  for (const Block* block : layout_.blocks()) plan_->reach.push_back({block->slab, true, false});
}

void Planner::gather_unnamed(const Construct& construct) {
  const auto add = [this](Mapping* mapping) {
    if (mapping != nullptr) reachable_.push_back(mapping);
  };
  for (const Link& link : construct.links) {
    Mapping* holder = find_holder(link);
    add(holder);
    if (holder != nullptr && link.value != 0)
      add(table_.find_pointee(link.pointee, construct.matching));
  }
  if (was_exposed_) {
    const auto add_at = [&](DeviceAddress address) { add(table_.find(DeviceRange{address, 1})); };
    for (const DeviceAddress address : plan_->possible_pointers) add_at(address);
    for (std::size_t index = 0; index < sources_.size(); ++index) {
      if (sources_[index].mapping == nullptr)
        add_at(DeviceAddress{construct.arguments[index].value});
    }
    // Fortran's deviceptr maps device memory to itself.
    for (const Visit& visited : visits_) {
      if (visited.mapping != nullptr && visited.mapping->block == nullptr)
        add_at(DeviceAddress{visited.mapping->host.begin});
    }
  }
  table_.add_globals(reachable_);
  table_.add_attached(reachable_);
}

}  // namespace ferry
