// A device's present table and its planner, with a memory for launches that come again. Guarded by
// the device's mutex.
//
// Such a launch follows its recipe, which changes nothing in the table. If anything looks at the
// table before that launch's exit, the planner first makes the entry up, with the same blocks. So
// nobody can tell which way a launch went.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "mapping/planner.hpp"
#include "mapping/replay/recipe.hpp"

namespace ferry {

/// A kernel's construct that its call site keeps, to launch it again. Only its literals may change.
/// One launch at a time can use it, on any device.
class KeptConstruct {
 public:
  KeptConstruct() { construct_.kept = this; }
  KeptConstruct(const KeptConstruct&) = delete;
  KeptConstruct& operator=(const KeptConstruct&) = delete;

  Construct& operator*() { return construct_; }
  /// Empties it, for another construct.
  void reset();
  /// How many launches have followed its recipe to their end.
  [[nodiscard]] std::uint64_t replays() const { return replays_; }

 private:
  friend class DataEnvironment;

  void give_up();

  Construct construct_;
  /// The copy that the planner rewrites.
  Construct entered_;
  Recipe recipe_;
  bool has_recipe_ = false;
  /// The state of a table for which the recipe holds, or is being written.
  std::uint64_t version_ = 0;
  bool is_being_written_ = false;
  /// Launches that go to the planner before the next try, and how many the next failure costs.
  std::uint32_t pause_ = 0;
  std::uint32_t next_pause_ = 0;
  std::uint64_t replays_ = 0;
};

class DataEnvironment {
 public:
  using Outcome = Planner::Outcome;

  /// Each needs a `serial` of its own, which keeps its recipes apart from those of others.
  DataEnvironment(Spacing spacing, std::uint32_t serial)
      : planner_(table_, spacing), version_(std::uint64_t{serial} << 44U) {}

  /// For look-ups, and for changes to a mapping's advice.
  PresentTable& table() {
    make_up_entry();
    return table_;
  }
  PresentTable& table_to_change() {
    ++version_;
    return table();
  }

  // As the planner's.
  Outcome enter(Construct& construct, Scope scope, BlockSource& source, Ticket now, Plan& plan);
  Outcome exit(const Construct& construct, Scope scope, Ticket now, Plan& plan);
  Outcome update(const Construct& construct, Ticket now, Plan& plan);
  void expose(std::uint64_t sequence);
  /// After a failure: an exit that copies nothing.
  Outcome undo_entry(Construct& construct, Scope scope, Ticket now, Plan& plan);

 private:
  /// A launch between its entry and its exit that the table knows nothing of.
  struct Replay {
    KeptConstruct* kept;
    Scope scope;
    Ticket entry;
    Site site;
  };

  bool can_follow_recipe(KeptConstruct& kept);
  Outcome enter_kept(KeptConstruct& kept, bool writes_recipe, Scope scope, BlockSource& source,
                     Ticket now, Plan& plan);
  void make_up_entry();

  PresentTable table_;
  Planner planner_;
  /// Rises whenever the table may have changed.
  std::uint64_t version_;
  std::optional<Replay> replay_;
  std::vector<Recipe::Taken> taken_;
  Plan unused_plan_;
};

}  // namespace ferry
