#include "runtime/memory/residency.hpp"

#include <algorithm>
#include <utility>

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
    places_.emplace_back();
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
  std::size_t& index = places_[slab.id].index;
  if (slab.state == Slab::State::resident) {
    places_[resident_.back()->id].index = index;
    resident_[index] = resident_.back();
    resident_.pop_back();
  }
  slab.state = state;
  note_change(slab);
  if (state != Slab::State::resident) return;
  index = resident_.size();
  resident_.push_back(&slab);
  note_empty(slab.id);
}

void Residency::note_change(const Slab& slab) {
  Place& place = places_[slab.id];
  if (!std::exchange(place.is_changed, true)) changed_.push_back(slab.id);
  const bool counts = slab.state == Slab::State::resident && slab.standing() == Standing::pinned;
  pinned_bytes_ -= std::exchange(place.pinned_bytes, counts ? slab.range.size : 0);
  pinned_bytes_ += place.pinned_bytes;
}

void Residency::note_empty(SlabId id) {
  if (!std::exchange(slabs_[id].may_be_empty, true)) maybe_empty_.insert(id);
}

void Residency::shelve_changed() {
  for (const SlabId id : changed_) {
    const Slab& slab = slabs_[id];
    Place& place = places_[id];
    place.is_changed = false;
    if (place.shelf != nullptr) std::exchange(place.shelf, nullptr)->erase(place.on_shelf);
    if (slab.state != Slab::State::resident || slab.standing() == Standing::pinned) continue;
    place.shelf = &shelves_.at((2 * static_cast<std::size_t>(slab.standing())) +
                               std::size_t{slab.dirty || slab.touched});
    place.on_shelf = place.shelf->emplace(slab.last_use, id).first;
  }
  changed_.clear();
}

Residency::Victims Residency::victims(ActivityOf activity_of) {
  shelve_changed();
  ++searches_;
  return {*this, std::move(activity_of)};
}

/// What no cycle uses lies at a shelf's old end, and what a sweep needs last at one of the two. The
/// rotation is for cycles in which data that every step needs fills the new end.
Residency::Victims::Victims(Residency& residency, ActivityOf activity_of)
    : residency_(&residency), activity_of_(std::move(activity_of)) {
  constexpr std::size_t breadth = 16;
  std::ranges::transform(residency.shelves_, rests_.begin(),
                         [](const Shelf& shelf) { return Rest{shelf.begin(), shelf.end()}; });
  const std::vector<Slab*>& resident = residency.resident_;
  for (std::size_t step = 0; step < std::min(breadth, resident.size()); ++step) {
    consider_an_empty_one();
    consider_ends();
    consider(*resident[++residency.hand_ % resident.size()]);
  }
}

/// Outside a cycle, clean slabs go before dirty ones and the least recently used first. In one,
/// that would evict just what comes next, so the slab goes that frees its room the longest for each
/// copy that it costs. Returns whether it is a new candidate that no kernel is using.
bool Residency::Victims::consider(Slab& slab) {
  const Standing standing = slab.standing();
  const std::uint64_t search = residency_->searches_;
  if (slab.state != Slab::State::resident || slab.claimed || standing == Standing::pinned ||
      std::exchange(residency_->places_[slab.id].search, search) == search)
    return false;
  const Activity activity = activity_of_(slab);
  const std::uint64_t tier =
      activity == Activity::empty
          ? 0
          : (2 * static_cast<std::uint64_t>(standing)) + static_cast<std::uint64_t>(activity);
  const LaunchLog& launches = residency_->launches_;
  const std::size_t expected_in =
      slab.touched && launches.period() > 0 ? 1 : launches.expected_in(slab.id);
  const std::uint64_t worth = expected_in == 0
                                  ? std::uint64_t{slab.dirty || slab.touched}
                                  : ~std::uint64_t{expected_in * (slab.dirty ? 1U : 2U)};
  heap_.push_back({{tier, worth, slab.last_use}, &slab});
  std::ranges::push_heap(heap_, std::greater(), &Ranked::rank);
  return activity != Activity::running;
}

void Residency::Victims::consider_an_empty_one() {
  std::set<SlabId>& ids = residency_->maybe_empty_;
  for (auto id = ids.lower_bound(next_empty_); id != ids.end();) {
    Slab& slab = residency_->slabs_[*id];
    next_empty_ = *id + 1;
    const bool is_empty =
        slab.state == Slab::State::resident && activity_of_(slab) == Activity::empty;
    slab.may_be_empty = is_empty;
    id = is_empty ? std::next(id) : ids.erase(id);
    if (is_empty && consider(slab)) return;
  }
}

/// One more from each end of each shelf.
void Residency::Victims::consider_ends() {
  std::deque<Slab>& slabs = residency_->slabs_;
  for (auto& [begin, end] : rests_) {
    for (bool found = false; !found && begin != end; ++begin)
      found = consider(slabs[begin->second]);
    for (bool found = false; !found && begin != end; --end)
      found = consider(slabs[std::prev(end)->second]);
  }
}

Slab* Residency::Victims::next() {
  consider_an_empty_one();
  consider_ends();
  if (heap_.empty()) return nullptr;
  std::ranges::pop_heap(heap_, std::greater(), &Ranked::rank);
  Slab* slab = heap_.back().slab;
  heap_.pop_back();
  return slab;
}

}  // namespace ferry
