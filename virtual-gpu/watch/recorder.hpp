// Holds one access of a warp against the cells that it touches, and notes it there.
//
// Neighbouring lanes nearly always find the same events in their cells, so one verdict serves many.
#pragma once

#include <array>
#include <cstdint>

#include "virtual-gpu/watch/block_clocks.hpp"
#include "virtual-gpu/watch/launch_watch.hpp"

namespace virtual_gpu::watch {

class Recorder {
 public:
  struct Access {
    const machine::Lanes& addresses;
    unsigned bytes;
    /// The number of its event.
    Slot number;
    /// A plain store's. They are stored here already, under the page's mutex, so that another
    /// thread's can be compared with them.
    const machine::Lanes* values;
  };
  struct Outcome {
    /// Lanes that are the launch's first to read their value, or to write it, if that is of
    /// interest.
    Mask first_uses = 0;
    /// Lanes that have read what an atomic or the holder of their lock wrote.
    Mask signalled = 0;
  };

  Recorder(LaunchWatch& launch, const BlockClocks& clocks, Area& area, const Access& access)
      : launch_(launch),
        clocks_(clocks),
        area_(area),
        access_(access),
        own_(launch.shadow.event(access.number)) {}

  /// All their bytes must lie in the area.
  Outcome record(Mask lanes);
  /// For all lanes, whose values follow one another.
  Outcome record_row();
  /// The one that was touched last.
  [[nodiscard]] const Page* page() const { return page_; }

 private:
  using Cell = std::array<Slot, slots_per_cell>;
  struct Verdict {
    /// A bit for each slot that the access makes needless.
    unsigned cleared = 0;
    /// Where it goes; `slots_per_cell` if the cell says enough without it.
    unsigned rank = slots_per_cell;
    /// Without its lane.
    Slot slot = 0;
    bool is_first = true;
    bool is_signalled = false;
    /// It may not hold for another lane.
    bool is_particular = false;
  };

  void prefetch(Mask lanes) const;
  std::unique_lock<Page> open_page(std::uint64_t address);
  template <class Piece>
  void visit_lanes(Mask lanes);
  /// A whole warp's count comes as a constant, which spares the loops their tails.
  template <class Value, class Count>
  void visit_row(unsigned first, Count count);
  [[nodiscard]] Cell cell_at(std::size_t index) const {
    return {page_->slots(0)[index], page_->slots(1)[index], page_->slots(2)[index]};
  }
  /// `changes` says whether a store gives the cell another value.
  Verdict judge(const Cell& cell, unsigned lane, bool changes);
  bool is_ordered(Slot slot, unsigned lane, bool changes, Verdict& verdict);
  [[gnu::noinline]] bool is_heard_of(Slot slot, unsigned lane, bool changes, Verdict& verdict);
  void choose_slot(const Cell& cell, Verdict& verdict) const;
  void apply(const Verdict& verdict, std::size_t index, unsigned lane, unsigned count);

  LaunchWatch& launch_;
  const BlockClocks& clocks_;
  Area& area_;
  const Access& access_;
  const Event own_;
  Page* page_ = nullptr;
  std::uint64_t page_begin_ = 0;
  Outcome outcome_;
  /// The last verdict on a single lane, and what that lane saw.
  Verdict verdict_{.is_particular = true};
  Cell last_seen_{};
  bool last_changes_ = false;
  /// The event whose clash with this one was noted last.
  Slot noted_ = 0;
};

}  // namespace virtual_gpu::watch
