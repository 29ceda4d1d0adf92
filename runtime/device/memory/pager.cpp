// Keeping track of what kernels and copies use.
#include "runtime/device/memory/pager.hpp"

#include <algorithm>
#include <set>

#include "runtime/base/error.hpp"

namespace ferry {

Pager::Turn::Turn(Pager& pager, Lock& lock) : pager_(pager) {
  pager.changed_.wait(lock, [&] { return !pager.turn_is_taken_; });
  pager.turn_is_taken_ = true;
}

Pager::Turn::~Turn() {
  pager_.turn_is_taken_ = false;
  pager_.changed_.notify_all();
}

Pager::Pager(const Backend& backend, Pool& memory, Timeline& timeline, Milestones& milestones,
             Totals& totals, Eviction eviction)
    : backend_(backend),
      zone_(memory.arena().zone()),
      timeline_(timeline),
      totals_(totals),
      limit_(memory.limit()),
      eviction_(eviction),
      spill_(backend, Pool::Kind::spill),
      milestones_(milestones) {
  memory.draw_from(*this);
  zone_.on_idle([this](SlabId id) { residency_.note_empty(id); });
}

Pager::~Pager() {
  zone_.on_idle(nullptr);
  for (const Stream* stream : {&outgoing_, &incoming_}) {
    if (stream->is_open()) stream->try_to_wait();
  }
  for (const Slab* slab : residency_.resident()) backend_.memory().discard_backing(slab->range);
  for (const DeviceRange slab : zone_.slabs()) backend_.memory().unreserve(slab);
}

void Pager::begin_tracking() {
  launches_that_fit_ = 0;
  if (std::exchange(tracking_, true)) return;
  untracked_ = timeline_.planned();
  for (Slab* slab : residency_.resident()) {
    slab->dirty = true;
    residency_.note_change(*slab);
  }
}

void Pager::consider_end_of_tracking() {
  constexpr std::uint32_t enough_launches = 64;
  const bool is_calm =
      residency_.all_resident() && !turn_is_taken_ && fetches_arrived_ == fetches_started_;
  launches_that_fit_ = is_calm ? launches_that_fit_ + 1 : 0;
  if (launches_that_fit_ > enough_launches) tracking_ = false;
}

bool Pager::admits(std::span<const Reached> reach) {
  if (!tracking_) return true;
  if (eviction_ == Eviction::cycles) residency_.launches().add(reach);
  return std::ranges::all_of(reach, [this](const Reached& reached) {
    return is_resident(reached.slab) && !residency_[reached.slab].doomed;
  });
}

std::uint64_t Pager::use(std::span<const Reached> reach, Ticket work) {
  const std::uint64_t now = residency_.tick();
  std::uint64_t fetch = 0;
  for (const Reached& reached : reach) {
    Slab& slab = residency_[reached.slab];
    if (std::exchange(slab.last_use, now) != now && reached.lasting)
      totals_.bytes_needed += slab.range.size;
    slab.touched = false;
    // All slabs count as changed when tracking begins.
    if (!tracking_) continue;
    slab.use(work);
    slab.dirty |= reached.writes;
    residency_.note_change(slab);
    fetch = std::max(fetch, slab.fetch);
  }
  latest_kernel_ = work;
  if (tracking_) consider_end_of_tracking();
  return fetch;
}

void Pager::add_spill(Lock& lock, Slab& slab) {
  const std::size_t bytes = slab.range.size;
  while (slab.spill == nullptr) {
    slab.spill = spill_.arena().zone().allocate(bytes);
    if (slab.spill == nullptr && !spill_.grow(lock, {&bytes, 1})) {
      throw Error(
          "out of host memory for data that is evicted from {}: {} more are needed, with {} in use",
          backend_.label(), size_text(bytes), size_text(spill_bytes()));
    }
  }
}

Slab* Pager::route_copy(Lock& lock, DeviceAddress address, bool writes, Ticket work,
                        std::uint64_t& fetch) {
  Slab* slab = residency_.at(address);
  if (slab == nullptr) return nullptr;
  while (true) {
    changed_.wait(lock, [slab] { return slab->state != Slab::State::moving; });
    if (slab->state == Slab::State::resident) break;
    if (slab->spill != nullptr) {
      slab->spill_has_data |= writes;
      return slab;
    }
    add_spill(lock, *slab);
  }
  slab->use(work);
  slab->dirty |= writes;
  slab->last_use = residency_.tick();
  residency_.note_change(*slab);
  fetch = std::max(fetch, slab->fetch);
  return nullptr;
}

void Pager::poll_fetches(Lock& lock) {
  const std::uint64_t started = fetches_started_;
  if (fetches_arrived_ == started) return;
  if (!without(lock, [&] { return incoming_.is_idle("fetch evicted data"); })) return;
  fetches_arrived_ = std::max(fetches_arrived_, started);
}

void Pager::wait_for_fetches(Lock& lock) {
  const std::uint64_t started = fetches_started_;
  if (fetches_arrived_ == started) return;
  without(lock, [&] { incoming_.wait("fetch evicted data"); });
  fetches_arrived_ = std::max(fetches_arrived_, started);
}

void Pager::await(Lock& lock, Queue& queue, std::uint64_t fetch) {
  if (fetch > fetches_arrived_) poll_fetches(lock);
  if (fetch > fetches_arrived_) Timeline::order_after(lock, queue, incoming_);
}

void Pager::discard(const Block& block) {
  Slab& slab = residency_[block.slab];
  if (block.size != slab.range.size || slab.state == Slab::State::moving) return;
  slab.dirty = slab.spill_has_data = false;
  residency_.note_change(slab);
}

void Pager::change_standing(SlabId id, Standing from, Standing to) {
  Slab& slab = residency_[id];
  if (from != Standing::ordinary) --slab.standings[static_cast<std::size_t>(from)];
  if (to != Standing::ordinary) ++slab.standings[static_cast<std::size_t>(to)];
  if (from == Standing::pinned) {
    // The program may have used it in any way.
    slab.dirty = true;
    for (const Ticket ticket : timeline_.planned()) slab.use(ticket);
  }
  residency_.note_change(slab);
}

void Pager::touch(SlabId id) {
  residency_[id].last_use = residency_.tick();
  residency_[id].touched = true;
  residency_.note_change(residency_[id]);
}

Pager::Demand Pager::demand(std::span<const Reached> reach) {
  Demand demand{.pinned_bytes = residency_.resident_pinned_bytes()};
  std::set<SlabId> reached;
  for (const Reached& one : reach) {
    if (!reached.insert(one.slab).second) continue;
    const Slab& slab = residency_[one.slab];
    demand.reached_bytes += slab.range.size;
    if (is_resident(slab.id) && slab.standing() == Standing::pinned)
      demand.pinned_bytes -= slab.range.size;
  }
  return demand;
}

}  // namespace ferry
