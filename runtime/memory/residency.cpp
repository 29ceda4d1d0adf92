#include "runtime/memory/residency.hpp"

#include <algorithm>

namespace ferry {

Standing Slab::standing() const {
  for (const Standing one : {Standing::pinned, Standing::evicted_last, Standing::evicted_first}) {
    if (standings[static_cast<std::size_t>(one)] > 0) return one;
  }
  return Standing::ordinary;
}

void Slab::use(Ticket ticket) {
  const auto known = std::ranges::find(uses, ticket.queue, &Ticket::queue);
  if (known == uses.end()) return uses.push_back(ticket);
  known->sequence = std::max(known->sequence, ticket.sequence);
}

Slab& Residency::add(DeviceRange range) {
  if (spare_.empty()) {
    spare_.push_back(static_cast<SlabId>(slabs_.size()));
    slabs_.emplace_back();
    places_.push_back(0);
  }
  Slab& slab = slabs_[spare_.back()] = {.id = spare_.back(), .range = range};
  spare_.pop_back();
  by_end_.emplace(range.end(), &slab);
  slab.last_use = tick();
  return slab;
}

void Residency::remove(Slab& slab) {
  by_end_.erase(slab.range.end());
  slab.range = {};
  spare_.push_back(slab.id);
}

Slab* Residency::at(DeviceAddress address) {
  const auto found = by_end_.upper_bound(address);
  return found != by_end_.end() && found->second->range.contains(address) ? found->second : nullptr;
}

void Residency::set_state(Slab& slab, Slab::State state) {
  if (slab.state == Slab::State::resident) {
    places_[resident_.back()->id] = places_[slab.id];
    resident_[places_[slab.id]] = resident_.back();
    resident_.pop_back();
  }
  slab.state = state;
  if (state != Slab::State::resident) return;
  places_[slab.id] = resident_.size();
  resident_.push_back(&slab);
}

void Residency::note_expectations() {
  const bool in_cycle = launches_.period() > 0;
  for (Slab* slab : resident_) slab->expected_in = 0;
  for (std::size_t ahead = launches_.period(); ahead > 0; --ahead) {
    for (const SlabId id : launches_.expected(ahead)) slabs_[id].expected_in = ahead;
  }
  for (Slab* slab : resident_) {
    if (in_cycle && slab->touched) slab->expected_in = 1;
  }
}

/// Outside a cycle, clean slabs go before dirty ones and the least recently used first. In one,
/// that would evict just what comes next, so the slab goes that frees its room the longest for each
/// copy that it costs.
Residency::Victims Residency::victims(const std::function<Activity(const Slab&)>& activity_of) {
  note_expectations();
  Victims victims;
  for (Slab* slab : resident_) {
    const Standing standing = slab->standing();
    if (slab->claimed || standing == Standing::pinned) continue;
    const Activity activity = activity_of(*slab);
    const std::uint64_t tier =
        activity == Activity::empty
            ? 0
            : (2 * static_cast<std::uint64_t>(standing)) + static_cast<std::uint64_t>(activity);
    const std::uint64_t worth = slab->expected_in == 0
                                    ? std::uint64_t{slab->dirty || slab->touched}
                                    : ~std::uint64_t{slab->expected_in * (slab->dirty ? 1U : 2U)};
    victims.heap_.push_back({{tier, worth, slab->last_use}, slab});
  }
  std::ranges::make_heap(victims.heap_, std::greater(), &Victims::Ranked::rank);
  return victims;
}

Slab* Residency::Victims::next() {
  if (heap_.empty()) return nullptr;
  std::ranges::pop_heap(heap_, std::greater(), &Ranked::rank);
  Slab* slab = heap_.back().slab;
  heap_.pop_back();
  return slab;
}

}  // namespace ferry
