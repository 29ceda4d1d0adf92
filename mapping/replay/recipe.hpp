// The two plans of a kernel's construct, written down so that they can be had again without the
// planner. Its data that lives for the one launch is then never entered in the table.
#pragma once

#include <vector>

#include "mapping/planner.hpp"
#include "mapping/replay/survey.hpp"

namespace ferry {

class Recipe {
 public:
  /// A block that an entry has taken, and how many bytes it asked for.
  struct Taken {
    Block* block;
    std::size_t bytes;
    DeviceAddress address;
  };

  Recipe() = default;
  Recipe(const Recipe&) = delete;
  Recipe& operator=(const Recipe&) = delete;

  // Writing it, around the planner's work. Each is false if the launch cannot be repeated.
  bool begin(PresentTable& table, const Construct& construct) {
    return survey_.take(table, construct);
  }
  /// `entered` is the construct as the planner has rewritten it.
  bool note_entry(PresentTable& table, const Construct& construct, const Construct& entered,
                  const std::vector<Taken>& blocks, Ticket now, const Plan& plan);
  bool note_exit(PresentTable& table, const Construct& construct, const Plan& plan);

  /// Whether the planner would make the same plans now. Call it whenever the table may have
  /// changed.
  bool still_holds(PresentTable& table, const Construct& construct);

  /// Fills the plan as the planner would. False if memory is not at hand, and then nothing is
  /// taken.
  bool enter(const Construct& construct, BlockSource& source, Ticket now, Plan& plan);
  void exit(Scope scope, Ticket now, Plan& plan) const;
  /// Those of the last entry.
  [[nodiscard]] const std::vector<Taken>& blocks() const { return blocks_; }

 private:
  /// A mapping that was there before the launch.
  struct Lasting {
    Mapping* mapping;
    std::size_t place_in_survey;
    /// An item or an argument names it, and not just a link.
    bool is_named = false;
    /// An item counts or copies it, so the exit lets go of it.
    bool is_held = false;
  };
  /// A word of the plans that moves with a block.
  template <class Word>
  struct Relative {
    Word* word;
    std::size_t block;
  };
  /// A word that is an argument's value at each launch.
  struct Literal {
    std::uint64_t* word;
    std::uint32_t argument;
  };

  [[nodiscard]] std::size_t block_at(DeviceAddress address) const;
  [[nodiscard]] std::size_t block_of(const Mapping* mapping) const;
  void note_place(DeviceAddress& address);
  Lasting* note_lasting(Mapping* mapping);
  bool note_link(PresentTable& table, const Link& link, Matching matching, Ticket now);
  bool note_arguments(PresentTable& table, const Construct& construct);
  bool take_blocks(BlockSource& source);
  void move_block(std::size_t block, DeviceAddress to);

  Survey survey_;
  /// Kept only for its memory.
  Survey later_survey_;
  std::vector<Lasting> lasting_;
  /// Those of them that the entry sets a pointer in.
  std::vector<std::size_t> written_;
  std::vector<Taken> blocks_;

  // As they were for the blocks' addresses at the last launch.
  DeviceRange pack_;
  bool pack_is_table_ = false;
  std::vector<Transfer> uploads_;
  std::vector<Patch> patches_;
  std::vector<std::uint64_t> parameters_;
  std::vector<Transfer> downloads_;

  std::vector<Relative<DeviceAddress>> places_;
  std::vector<Relative<std::uint64_t>> values_;
  std::vector<Literal> literals_;
};

}  // namespace ferry
