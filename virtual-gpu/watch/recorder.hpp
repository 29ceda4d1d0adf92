// Holds one access of a warp against the cells that it touches, and notes it there.
//
// Neighbouring lanes nearly always find the same events in their cells, so one verdict serves many.
#pragma once

#include <array>
#include <cstdint>

#include "virtual-gpu/watch/block_clocks.hpp"
#include "virtual-gpu/watch/launch_watch.hpp"

namespace virtual_gpu::watch {

using Cell = std::array<Slot, slots_per_cell>;

/// What an access does to a cell.
struct Verdict {
  /// Without its lane.
  Slot slot = 0;
  /// A bit for each slot that the access makes needless.
  std::uint8_t cleared = 0;
  /// Where it goes; `slots_per_cell` if the cell says enough without it.
  std::uint8_t rank = slots_per_cell;
  bool is_first = true;
  bool is_signalled = false;
  /// It may not hold for another lane.
  bool is_particular = false;
};

/// A block's recent verdicts: a loop meets the same events in each turn.
struct Precedent {
  /// The cell as the lane saw it, and the access's own event.
  std::array<Slot, slots_per_cell + 1> facts{};
  Verdict verdict;
};
using Precedents = std::array<Precedent, 64>;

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
    /// As all its pages' interests say.
    bool can_wait = true;
  };

  Recorder(LaunchWatch& launch, const BlockClocks& clocks, Precedents& precedents, Area& area,
           const Access& access)
      : launch_(launch),
        clocks_(clocks),
        precedents_(precedents),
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
  void prefetch(Mask lanes) const;
  std::unique_lock<Page> open_page(std::uint64_t address);
  template <class Piece>
  void visit_lanes(Mask lanes);
  /// A whole warp's count comes as a constant, which spares the loops their tails.
  template <class Value, class Count>
  void visit_row(unsigned first, Count count);
  /// With wide vectors. Inside its callers, the compiler would think it too rare to vectorise.
  template <class Value>
  [[gnu::target("avx2,fma,bmi,bmi2,popcnt"), gnu::flatten, gnu::noinline]] void visit_whole_row();
  /// `changes` says whether a store gives the cell another value.
  const Verdict& verdict_on(std::size_t index, unsigned lane, bool changes);
  [[gnu::noinline]] Verdict judge(const Cell& cell, unsigned lane, bool changes);
  bool is_ordered(Slot slot, unsigned lane, bool changes, Verdict& verdict);
  bool is_heard_of(Slot slot, unsigned lane, bool changes, Verdict& verdict);
  void choose_slot(const Cell& cell, Verdict& verdict) const;
  void apply(const Verdict& verdict, std::size_t index, unsigned lane, unsigned count);

  LaunchWatch& launch_;
  const BlockClocks& clocks_;
  Precedents& precedents_;
  Area& area_;
  const Access& access_;
  const Event& own_;
  Page* page_ = nullptr;
  std::uint64_t page_begin_ = 0;
  Outcome outcome_;
  /// The event whose clash with this one was noted last.
  Slot noted_ = 0;
};

}  // namespace virtual_gpu::watch
