#include "virtual-gpu/watch/shadow.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <new>
#include <utility>

#include "virtual-gpu/machine/memory/memory_map.hpp"

namespace virtual_gpu::watch {
namespace {

/// Nothing writes them.
constinit std::array<Slot, Page::most_bytes + 1> empty_slots{};

/// Slots that the next launch can use without faulting their memory in again.
class SpareSlots {
 public:
  std::vector<Slot> take(std::size_t count) {
    std::vector<Slot> slots;
    if (const std::lock_guard lock(mutex_);
        std::has_single_bit(count - 1) && !by_count_[count].empty()) {
      slots = std::move(by_count_[count].back());
      by_count_[count].pop_back();
    }
    slots.assign(count, 0);
    return slots;
  }
  /// The last page of an area has a size of its own, and is not kept.
  void give_back(std::vector<Slot> slots) {
    if (!std::has_single_bit(slots.size() - 1)) return;
    const std::lock_guard lock(mutex_);
    by_count_[slots.size()].push_back(std::move(slots));
  }

 private:
  std::mutex mutex_;
  std::map<std::size_t, std::vector<std::vector<Slot>>> by_count_;
};

SpareSlots& spare_slots() {
  static auto* const instance = new SpareSlots;
  return *instance;
}

constexpr Slot least_limit = Slot{1} << 17U;
/// The rest is for the slices that are under way when this is reached.
constexpr Slot greatest_limit = event_bits / 2;

}  // namespace

Page::Page(std::size_t bytes, ferry::GpuWatcher::Interest its_interest)
    : interest(its_interest), bytes_(bytes) {
  for (std::atomic<Slot*>& slots : slots_)
    slots.store(empty_slots.data(), std::memory_order_relaxed);
}

Page::~Page() {
  for (std::vector<Slot>& slots : storage_) spare_slots().give_back(std::move(slots));
}

void Page::make_slots(unsigned rank) {
  // The last belongs to no cell: see Recorder::visit_row.
  storage_[rank] = spare_slots().take((bytes_ / cell_bytes()) + 1);
  slots_[rank].store(storage_[rank].data(), std::memory_order_relaxed);
}

void Page::split(unsigned cell_bytes) {
  const unsigned parts = cell_bytes_.exchange(cell_bytes, std::memory_order_relaxed) / cell_bytes;
  for (unsigned rank = 0; rank < ranks_; ++rank) {
    const std::vector<Slot> old = std::exchange(storage_[rank], {});
    make_slots(rank);
    for (std::size_t cell = 0; cell + 1 < storage_[rank].size(); ++cell)
      storage_[rank][cell] = old[cell / parts];
  }
}

Area::Area(ferry::GpuWatcher::Area its_extent, std::byte* bytes,
           std::shared_ptr<const void> storage)
    : extent(its_extent),
      base_(extent.range.begin / 8 * 8),
      bytes_(bytes),
      storage_(std::move(storage)),
      table_(static_cast<Page**>(std::calloc(page_index(extent.range.end()) + 1, sizeof(void*))),
             std::free) {
  if (!table_) throw std::bad_alloc();
}

Page& Area::make_page(std::size_t index, ferry::GpuWatcher& watcher) {
  const ferry::HostRange range = extent.range.intersection({page_begin(index), Page::most_bytes});
  const std::lock_guard lock(mutex_);
  const std::atomic_ref entry(table_.get()[index]);
  if (entry.load() == nullptr) {
    const bool is_data = extent.memory == ferry::GpuWatcher::Memory::data;
    pages_.push_back(std::make_unique<Page>(
        ferry::align_up(range.end() - page_begin(index), 8),
        is_data ? watcher.interest_in(range) : ferry::GpuWatcher::Interest{}));
    entry.store(pages_.back().get(), std::memory_order_release);
  }
  return *entry.load();
}

Shadow::Shadow()
    : storage_(machine::map_pages((std::size_t{event_bits} + 1) * sizeof(Event))),
      events_(static_cast<Event*>(storage_.get())),
      limit_(least_limit) {
  if (!storage_) throw std::bad_alloc();
}

std::shared_lock<std::shared_mutex> Shadow::begin_slice() {
  if (used_.load() > limit_.load()) {
    const std::lock_guard alone(slices_);
    if (used_.load() > limit_.load()) collect();
  }
  return std::shared_lock(slices_);
}

void Shadow::add(Area& area) {
  const std::lock_guard lock(areas_mutex_);
  areas_.insert(&area);
}

void Shadow::remove(Area& area) {
  const std::lock_guard lock(areas_mutex_);
  areas_.erase(&area);
}

template <class Visit>
void Shadow::for_each_slot(Visit visit) {
  for (const Area* area : areas_) {
    for (const std::unique_ptr<Page>& page : area->pages()) {
      for (std::vector<Slot>& slots : page->all_slots()) std::ranges::for_each(slots, visit);
    }
  }
}

void Shadow::collect() {
  const std::lock_guard lock(areas_mutex_);
  std::vector<Slot> numbers(used_.load());
  std::size_t slots = 0;
  for_each_slot([&](Slot slot) {
    numbers[slot & event_bits] = 1;
    ++slots;
  });
  // With no numbers to spare, the older events are forgotten. That can only hide a race.
  const auto alive = static_cast<Slot>(std::ranges::count(numbers, 1));
  Slot surplus = alive - std::min(alive, greatest_limit / 2);
  Slot next = 1;
  numbers[0] = 0;
  for (Slot old = 1; old < numbers.size(); ++old) {
    if (numbers[old] != 0 && surplus > 0) {
      --surplus;
      numbers[old] = 0;
    } else if (numbers[old] != 0) {
      events_[next] = events_[old];
      numbers[old] = next++;
    }
  }
  for_each_slot([&](Slot& slot) {
    const Slot number = numbers[slot & event_bits];
    slot = number == 0 ? 0 : (slot & ~event_bits) | number;
  });
  ++numbering_;
  used_.store(next);
  // So the work of the next collection is in proportion to the events that are made until then.
  constexpr std::size_t slots_per_new_event = 64;
  limit_.store(static_cast<Slot>(std::min<std::size_t>(
      greatest_limit, least_limit + next + (next / 2) + (slots / slots_per_new_event))));
}

}  // namespace virtual_gpu::watch
