#include "virtual-gpu/watch/recorder.hpp"

#include <bit>
#include <cstring>

#include "virtual-gpu/machine/handlers/handlers.hpp"

namespace virtual_gpu::watch {
namespace {

using machine::warp_size;

/// Calls `visit` with a value of the unsigned type of that size.
template <class Visit>
void for_size(unsigned bytes, Visit visit) {
  if (bytes == 8) return visit(std::uint64_t{});
  if (bytes == 4) return visit(std::uint32_t{});
  if (bytes == 2) return visit(std::uint16_t{});
  visit(std::uint8_t{});
}

/// Returns whether the value differs from the one that was there.
template <class Value>
bool replace(std::byte* memory, std::uint64_t bits) {
  const auto value = static_cast<Value>(bits);
  Value old{};
  std::memcpy(&old, memory, sizeof old);
  std::memcpy(memory, &value, sizeof value);
  return old != value;
}

/// A bit for each of the first cells, in a loop that the compiler can vectorise.
template <class Test>
Mask cells_where(unsigned count, Test test) {
  static constexpr auto bits = [] {
    std::array<Mask, warp_size> all{};
    for (unsigned cell = 0; cell < warp_size; ++cell) all[cell] = machine::lane_bit(cell);
    return all;
  }();
  Mask found = 0;
  for (std::size_t cell = 0; cell < count; ++cell)
    found |= bits[cell] & -static_cast<Mask>(test(cell));
  return found;
}

/// What a slot looks like from a lane: the same for all lanes that meet one event in one way.
Slot seen_from(Slot slot, unsigned lane) { return slot == 0 ? 0 : slot - (lane << lane_shift); }

/// All that races with `old` would race with `next` too.
bool stands_for(const Event& next, const Event& old) {
  return (next.writes || !old.writes) && (old.is_atomic || !next.is_atomic) &&
         (next.locks & ~old.locks) == 0;
}

bool are_alike(const Event& one, const Event& other) {
  return one.writes == other.writes && one.is_atomic == other.is_atomic && one.locks == other.locks;
}

int closeness(const Event& one, const Event& other) {
  if (one.block != other.block) return 0;
  return one.warp == other.warp ? 2 : 1;
}

}  // namespace

/// Lanes that are far apart would otherwise wait for memory one after the other.
void Recorder::prefetch(Mask lanes) const {
  std::array<const Page*, warp_size> pages{};
  machine::for_each_bit(lanes, [&](unsigned lane) {
    pages[lane] = &area_.page(area_.page_index(access_.addresses[lane]), launch_.watcher);
    __builtin_prefetch(pages[lane]);
  });
  machine::for_each_bit(lanes, [&](unsigned lane) {
    pages[lane]->prefetch((access_.addresses[lane] - area_.page_begin(0)) % Page::most_bytes);
  });
}

std::unique_lock<Page> Recorder::open_page(std::uint64_t address) {
  const std::size_t index = area_.page_index(address);
  page_ = &area_.page(index, launch_.watcher);
  page_begin_ = area_.page_begin(index);
  outcome_.can_wait &= page_->interest.can_wait;
  if (own_.writes && (own_.is_atomic || own_.locks != 0) && !page_->has_signals.load())
    page_->has_signals.store(true);
  std::unique_lock lock(*page_);
  page_->split_cells(access_.bytes);
  return lock;
}

Recorder::Outcome Recorder::record(Mask lanes) {
  for (unsigned pages = 0; lanes != 0; ++pages) {
    if (pages == 2) prefetch(lanes);
    const auto lock = open_page(access_.addresses[machine::first_lane(lanes)]);
    Mask rest = lanes;
    while (rest != 0 &&
           access_.addresses[machine::first_lane(rest)] - page_begin_ < Page::most_bytes)
      rest &= rest - 1;
    for_size(page_->cell_bytes(), [&]<class Piece>(Piece) { visit_lanes<Piece>(lanes & ~rest); });
    lanes = rest;
  }
  return outcome_;
}

template <class Value>
void Recorder::visit_whole_row() {
  visit_row<Value>(0, std::integral_constant<unsigned, warp_size>());
}

Recorder::Outcome Recorder::record_row() {
  static const bool is_wide = machine::has_wide_vectors();
  for (unsigned first = 0; first < warp_size;) {
    const auto lock = open_page(access_.addresses[first]);
    const std::uint64_t room = page_begin_ + Page::most_bytes - access_.addresses[first];
    const auto end = static_cast<unsigned>(
        std::min<std::uint64_t>(warp_size, first + (room >> std::countr_zero(access_.bytes))));
    for_size(page_->cell_bytes(), [&]<class Piece>(Piece) {
      if (sizeof(Piece) != access_.bytes)
        return visit_lanes<Piece>(machine::all_lanes >> (warp_size - (end - first)) << first);
      if (end - first < warp_size) return visit_row<Piece>(first, end - first);
      if (is_wide) return visit_whole_row<Piece>();
      visit_row<Piece>(0, warp_size);
    });
    first = end;
  }
  return outcome_;
}

template <class Piece>
void Recorder::visit_lanes(Mask lanes) {
  for (unsigned offset = 0; offset < access_.bytes; offset += sizeof(Piece)) {
    machine::for_each_bit(lanes, [&](unsigned lane) {
      const std::uint64_t address = access_.addresses[lane] + offset;
      const std::size_t index = (address - page_begin_) / sizeof(Piece);
      const bool changes =
          access_.values == nullptr ||
          replace<Piece>(area_.at(address), (*access_.values)[lane] >> (8 * offset));
      apply(verdict_on(index, lane, changes), index, lane, 1);
    });
  }
}

template <class Value, class Count>
void Recorder::visit_row(unsigned first, Count count) {
  const std::size_t begin = (access_.addresses[first] - page_begin_) / sizeof(Value);
  Mask changes = machine::all_lanes;
  if (access_.values != nullptr) {
    std::byte* memory = area_.at(access_.addresses[first]);
    const std::uint64_t* values = access_.values->data() + first;
    changes = cells_where(count, [&](auto cell) {
      return replace<Value>(memory + (cell * sizeof(Value)), values[cell]);
    });
  }
  // The cells that end a run: the next one needs another verdict.
  const Slot* one = page_->slots(0) + begin;
  const Slot* two = page_->slots(1) + begin;
  const Slot* three = page_->slots(2) + begin;
  // It looks one cell past the row, where there is always a slot.
  const auto step = [](const Slot* slots) { return seen_from(slots[1], 1) ^ slots[0]; };
  Mask ends = machine::lane_bit(count - 1);
  if (page_->ranks() == 1) {
    ends |= cells_where(count, [&](auto cell) { return step(one + cell) != 0; });
  } else {
    ends |= cells_where(count, [&](auto cell) {
      return (step(one + cell) | step(two + cell) | step(three + cell)) != 0;
    });
  }
  if (const Mask flips = (changes ^ (changes >> 1U)) & ~ends; flips != 0) {
    ends |= flips & cells_where(count, [&](auto cell) {
              return (one[cell] | two[cell] | three[cell]) != 0;
            });
  }

  for (unsigned cell = 0; cell < count;) {
    const Verdict& verdict =
        verdict_on(begin + cell, first + cell, machine::has_lane(changes, cell));
    const unsigned length = verdict.is_particular ? 1 : machine::first_lane(ends >> cell) + 1;
    if (length == count) [[likely]]
      return apply(verdict, begin, first, count);
    apply(verdict, begin + cell, first + cell, length);
    cell += length;
  }
}

void Recorder::apply(const Verdict& verdict, std::size_t index, unsigned lane, unsigned count) {
  for (unsigned cleared = verdict.cleared; cleared != 0; cleared &= cleared - 1)
    std::fill_n(page_->slots_to_change(machine::first_lane(cleared)) + index, count, 0);
  if (verdict.rank < slots_per_cell) {
    Slot* slots = page_->slots_to_change(verdict.rank) + index;
    const Slot slot = verdict.slot | (lane << lane_shift);
    for (Slot cell = 0; cell < count; ++cell) *slots++ = slot + (cell << lane_shift);
  }
  const auto lanes = static_cast<Mask>(((std::uint64_t{1} << count) - 1) << lane);
  if (verdict.is_first && (own_.writes ? page_->interest.in_writes : page_->interest.in_reads))
    outcome_.first_uses |= lanes;
  if (verdict.is_signalled) outcome_.signalled |= lanes;
}

const Verdict& Recorder::verdict_on(std::size_t index, unsigned lane, bool changes) {
  const Cell cell{page_->slots(0)[index], page_->slots(1)[index], page_->slots(2)[index]};
  const Slot own = access_.number | (changes ? varied_bit : 0);
  const Cell seen{seen_from(cell[0], lane), seen_from(cell[1], lane), seen_from(cell[2], lane)};
  constexpr Slot scrambler = 0x9e3779b1U;
  const Slot hash = (own + (3 * seen[0]) + (5 * seen[1])) * scrambler;
  auto& [facts, verdict] = precedents_[(std::uint64_t{hash} * precedents_.size()) >> 32U];
  if (((facts[0] ^ seen[0]) | (facts[1] ^ seen[1]) | (facts[2] ^ seen[2]) | (facts[3] ^ own)) !=
          0 ||
      verdict.is_particular) {
    facts = {seen[0], seen[1], seen[2], own};
    verdict = (cell[0] | cell[1] | cell[2]) == 0 ? Verdict{.slot = access_.number, .rank = 0}
                                                 : judge(cell, lane, changes);
  }
  return verdict;
}

Verdict Recorder::judge(const Cell& cell, unsigned lane, bool changes) {
  Verdict verdict{.slot = access_.number, .is_particular = clocks_.tells_lanes_apart(own_.warp)};
  for (unsigned rank = 0; rank < slots_per_cell; ++rank) {
    if (cell[rank] == 0) continue;
    const Event& old = launch_.shadow.event(cell[rank]);
    verdict.is_first &= own_.writes && !old.writes;
    if (!is_ordered(cell[rank], lane, changes, verdict) || !stands_for(own_, old)) continue;
    verdict.cleared |= static_cast<std::uint8_t>(1U << rank);
    const bool is_same_time =
        old.block == own_.block && old.warp == own_.warp && old.time == own_.time;
    if (own_.writes && is_same_time && (changes || !old.writes || (cell[rank] & varied_bit) != 0))
      verdict.slot |= varied_bit;
  }
  choose_slot(cell, verdict);
  verdict.cleared &= static_cast<std::uint8_t>(~(1U << verdict.rank));
  return verdict;
}

bool Recorder::is_ordered(Slot slot, unsigned lane, bool changes, Verdict& verdict) {
  const Event& old = launch_.shadow.event(slot);
  const unsigned old_lane = slot >> lane_shift;
  const bool shares_lock = (old.locks & own_.locks) != 0;
  verdict.is_signalled |= old.writes && !own_.writes && (shares_lock || old.is_atomic);
  if (clocks_.is_before(old, old_lane, own_, lane)) return true;

  // GCC's atomic reads are plain loads.
  const auto may_be_atomic = [&](const Event& event) {
    return event.is_atomic || (!event.writes && launch_.facts->is_gccs());
  };
  if ((!old.writes && !own_.writes) || shares_lock || (may_be_atomic(old) && may_be_atomic(own_)) ||
      area_.extent.memory == GpuWatcher::Memory::runtime)
    return false;
  return is_heard_of(slot, lane, changes, verdict);
}

/// For two that need an order. It notes a clash if they have none.
bool Recorder::is_heard_of(Slot slot, unsigned lane, bool changes, Verdict& verdict) {
  const Event& old = launch_.shadow.event(slot);
  const unsigned old_lane = slot >> lane_shift;
  if (clocks_.has_heard(own_.warp)) {
    verdict.is_particular = true;
    if (clocks_.has_heard_of(old, old_lane, own_.warp)) return true;
  }
  const bool is_equal =
      old.writes && own_.writes && !old.is_atomic && !changes && (slot & varied_bit) == 0;
  if (area_.extent.memory == Memory::working) {
    // GCC lets a simd loop's lanes share its local arrays, which is harmless for a table of
    // constants.
    const bool is_among_lanes = launch_.facts->is_gccs() && closeness(old, own_) == 2;
    if (is_equal || (is_among_lanes && !(old.writes && own_.writes && changes))) return false;
  }
  const Slot clash = (slot & event_bits) | (is_equal ? varied_bit : 0);
  if (std::exchange(noted_, clash) != clash) {
    launch_.note({area_.extent,
                  {access_.addresses[lane], access_.bytes},
                  old,
                  old_lane,
                  own_,
                  lane,
                  is_equal});
  }
  return false;
}

/// Of unordered accesses of one sort, the two that are farthest apart stand for all: a barrier that
/// orders a later access after both also orders it after the others.
void Recorder::choose_slot(const Cell& cell, Verdict& verdict) const {
  std::array<const Event*, slots_per_cell> kept{};
  std::array<std::uint8_t, slots_per_cell> alike{};
  unsigned alike_count = 0;
  for (std::uint8_t rank = slots_per_cell; rank-- > 0;) {
    if (cell[rank] == 0 || machine::has_lane(verdict.cleared, rank)) {
      verdict.rank = rank;
      continue;
    }
    kept[rank] = &launch_.shadow.event(cell[rank]);
    if (are_alike(*kept[rank], own_)) alike[alike_count++] = rank;
  }
  if (alike_count >= 2) {
    const Event& one = *kept[alike[0]];
    verdict.rank =
        closeness(one, own_) < closeness(one, *kept[alike[1]]) ? alike[0] : slots_per_cell;
    return;
  }
  if (verdict.rank < slots_per_cell || alike_count == 1) return;
  // One of a pair must go, or else a read.
  verdict.rank = slots_per_cell - 1;
  for (std::uint8_t rank = 0; rank < slots_per_cell; ++rank) {
    if (!kept[rank]->writes) verdict.rank = rank;
  }
  for (std::uint8_t rank = 0; rank < slots_per_cell; ++rank) {
    if (are_alike(*kept[rank], *kept[(rank + 1U) % slots_per_cell])) verdict.rank = rank;
  }
}

}  // namespace virtual_gpu::watch
