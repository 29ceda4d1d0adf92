// Evicting and fetching. A slab is `moving` only across plugin calls, never across a wait for a
// ticket: a thread with a ticket outstanding may be waiting for it to stop.
#include <algorithm>
#include <cassert>

#include "runtime/base/on_exit.hpp"
#include "runtime/device/memory/pager.hpp"

namespace ferry {

using State = Slab::State;

void Pager::set_state(Slab& slab, State state) {
  residency_.set_state(slab, state);
  changed_.notify_all();
}

bool Pager::back(Lock& lock, Slab& slab) {
  const DeviceRange range = slab.range;
  if (!without(lock, [&] { return backend_.memory().back(range); })) return false;
  backed_bytes_ += range.size;
  peak_backed_bytes_ = std::max(peak_backed_bytes_, backed_bytes_);
  return true;
}

void Pager::unback(Lock& lock, Slab& slab) {
  const DeviceRange range = slab.range;
  without(lock, [&] { backend_.memory().unback(range); });
  backed_bytes_ -= range.size;
}

void Pager::discard_backing(Lock& lock, const Slab& slab) {
  const DeviceRange range = slab.range;
  without(lock, [&] { backend_.memory().discard_backing(range); });
  backed_bytes_ -= range.size;
}

const Slab* Pager::add_slab(Lock& lock, std::size_t bytes) {
  const auto address = without(lock, [&] { return backend_.memory().reserve(bytes); });
  if (!address) return nullptr;
  Slab& slab = residency_.add({*address, bytes});
  try {
    if (has_room(bytes) && back(lock, slab)) set_state(slab, State::resident);
  } catch (...) {
    remove_slab(lock, slab.range);
    throw;
  }
  if (slab.state != State::resident) begin_tracking();
  return &slab;
}

/// The pool has let go of it already, so no failure may stop this. The next call will show one.
// NOLINTNEXTLINE(misc-no-recursion): the pool of spills has no pager.
void Pager::remove_slab(Lock& lock, DeviceRange range) {
  Slab& slab = *residency_.at(range.begin);
  if (slab.fetch > fetches_arrived_) without(lock, [&] { incoming_.try_to_wait(); });
  if (slab.state == State::resident) {
    discard_backing(lock, slab);
    set_state(slab, State::evicted);
  }
  if (slab.spill != nullptr) spill_.arena().zone().free(*slab.spill);
  residency_.remove(slab);
  spill_.trim(lock, limit_);
  without(lock, [&] { backend_.memory().unreserve(range); });
}

void Pager::open_streams(Lock& lock) {
  if (!outgoing_.is_open()) without(lock, [&] { outgoing_.open(FERRY_QUEUE_BLOCKING); });
  if (!incoming_.is_open()) without(lock, [&] { incoming_.open(FERRY_QUEUE_ASYNCHRONOUS); });
}

std::optional<Ticket> Pager::unfinished_use(const Slab& slab) const {
  for (const std::vector<Ticket>* tickets : {&untracked_, &slab.uses}) {
    for (const Ticket ticket : *tickets) {
      if (!timeline_.is_done(ticket)) return ticket;
    }
  }
  return {};
}

/// On success it may be evicted before the mutex is next released.
bool Pager::prepare_eviction(Lock& lock, Slab& victim, Patience patience) {
  victim.doomed = patience == Patience::waits;
  const OnExit reprieve([&] { victim.doomed = false; });
  while (victim.standing() != Standing::pinned) {
    if (const auto use = unfinished_use(victim)) {
      if (patience == Patience::none) return false;
      milestones_.wait(lock, *use);
    } else if (victim.fetch > fetches_arrived_) {
      if (patience == Patience::none) return false;
      wait_for_fetches(lock);
    } else if (zone_.is_idle(victim.range)) {
      victim.dirty = victim.spill_has_data = false;
      return true;
    } else if (victim.dirty && victim.spill == nullptr) {
      add_spill(lock, victim);
    } else {
      return true;
    }
  }
  return false;
}

bool Pager::evict(Lock& lock, Slab& victim, Slab& heir) {
  assert(turn_is_taken_ && !unfinished_use(victim) && victim.standing() != Standing::pinned);
  const DeviceRange range = victim.range;
  const std::size_t written = victim.dirty ? range.size : 0;
  const bool held_data = victim.dirty || victim.spill_has_data;
  State outcome = State::resident;
  set_state(victim, State::moving);
  const OnExit settle([&] { set_state(victim, outcome); });
  if (written > 0) {
    void* spill = to_pointer(victim.spill->address);
    const Unlocked unlocked(lock);
    outgoing_.download(spill, range, "write evicted data back");
    outgoing_.wait("write evicted data back");
  }
  const bool hands_over = heir.range.size == range.size && backend_.abilities().moves_backing;
  if (hands_over) {
    without(lock, [&] { backend_.memory().move_backing(heir.range.begin, range); });
  } else {
    unback(lock, victim);
  }
  outcome = State::evicted;
  victim.spill_has_data = held_data;
  victim.dirty = victim.touched = false;
  if (held_data) {
    ++totals_.evictions;
    totals_.bytes_written_back += written;
    totals_.bytes_to_host += written;
    without(lock, [&] { backend_.events().emit(event::Evicted{range.begin, written}); });
  }
  return hands_over;
}

/// For an evicted slab that has just been given memory. It does not wait for the copy.
void Pager::fill(Lock& lock, Slab& slab) {
  changed_.wait(lock, [&] { return slab.copiers == 0; });
  if (zone_.is_idle(slab.range)) slab.spill_has_data = false;
  if (!slab.spill_has_data) return set_state(slab, State::resident);

  const DeviceRange range = slab.range;
  const void* spill = to_pointer(slab.spill->address);
  set_state(slab, State::moving);
  try {
    const Unlocked unlocked(lock);
    incoming_.upload(range, spill, "fetch evicted data");
    backend_.events().emit(event::Fetched{range});
  } catch (...) {
    set_state(slab, State::evicted);
    discard_backing(lock, slab);
    throw;
  }
  slab.fetch = ++fetches_started_;
  totals_.bytes_fetched += range.size;
  totals_.bytes_to_device += range.size;
  set_state(slab, State::resident);
}

/// One slab's fetch runs while room is made for the next.
bool Pager::fetch_all(Lock& lock, std::vector<Slab*> slabs, Patience patience) {
  std::erase_if(slabs, [](Slab* slab) { return std::exchange(slab->claimed, true); });
  const OnExit let_go([&] {
    for (Slab* slab : slabs) slab->claimed = false;
  });
  if (std::ranges::all_of(slabs, [](Slab* slab) { return slab->state == State::resident; }))
    return true;
  open_streams(lock);
  poll_fetches(lock);

  const auto activity_of = [this](const Slab& slab) {
    if (slab.may_be_empty && zone_.is_idle(slab.range)) return Residency::Activity::empty;
    const bool is_running = std::ranges::find(slab.uses, latest_kernel_) != slab.uses.end() &&
                            !timeline_.is_done(latest_kernel_);
    return is_running ? Residency::Activity::running : Residency::Activity::quiet;
  };
  std::optional<Residency::Victims> victims;
  // Behind a long queue all may be in use, and each launch would ask them all.
  constexpr int most_refusals_of_a_prefetch = 64;
  int refusals = 0;
  for (Slab* slab : slabs) {
    if (slab->state == State::resident) continue;
    // The plugin may have less than the limit allows: another process can take some at any time.
    for (bool is_backed = false;
         !is_backed && !(has_room(slab->range.size) && back(lock, *slab));) {
      if (!victims) victims = residency_.victims(activity_of);
      Slab* victim = victims->next();
      if (victim == nullptr) return false;
      if (prepare_eviction(lock, *victim, patience)) {
        is_backed = evict(lock, *victim, *slab);
      } else if (patience == Patience::none && ++refusals > most_refusals_of_a_prefetch) {
        return false;
      }
    }
    fill(lock, *slab);
  }
  return true;
}

bool Pager::make_resident(Lock& lock, std::span<const Reached> reach) {
  const auto [reached_bytes, pinned_bytes] = demand(reach);
  if (reached_bytes + pinned_bytes > limit_) return false;
  std::vector<Slab*> slabs;
  slabs.reserve(reach.size());
  for (const Reached& reached : reach) slabs.push_back(&residency_[reached.slab]);
  return fetch_all(lock, std::move(slabs), Patience::waits);
}

void Pager::prefetch(Lock& lock, std::span<const SlabId> slabs) {
  if (turn_is_taken_) return;
  const Turn turn(*this, lock);
  std::vector<Slab*> wanted;
  for (const SlabId id : slabs) {
    Slab& slab = residency_[id];
    if (!slab.range.empty() && slab.range.size <= limit_ && !zone_.is_idle(slab.range))
      wanted.push_back(&slab);
  }
  fetch_all(lock, std::move(wanted), Patience::none);
}

void Pager::prefetch_expected(Lock& lock) {
  if (tracking_ && residency_.launches().period() > 0)
    prefetch(lock, residency_.launches().expected(1));
}

}  // namespace ferry
