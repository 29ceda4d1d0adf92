// Sums wasted copies by variable, and turns them into advice, ranked by the time that it would
// save. Guarded by its owner.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "runtime/observers/profile_report.hpp"
#include "runtime/observers/waste.hpp"
#include "runtime/source/variable_names.hpp"

namespace ferry {

class Advisor {
 public:
  /// Call it while the program's call is under way if possible, since stack variables have no names
  /// afterwards. The finding's row must outlast this.
  void add(const WasteFinder::Finding& finding);
  /// The program's frames are about to change.
  void end_call() { frames_names_.reset(); }

  /// What would save a twentieth of the run or more, then the mappings that were left.
  [[nodiscard]] std::vector<Advice> advice_for(const ProfileReport& report) const;

  struct Tally {
    std::uint64_t count = 0;
    std::uint64_t bytes_to_device = 0;
    std::uint64_t other_bytes = 0;
  };
  /// Ranges that have one name but for their sections, or else one range.
  struct Variable {
    /// As the program spells it. Empty if that is not known.
    std::set<std::string> names{};
    std::map<Waste, std::map<const ProfileRow*, Tally>> tallies{};
  };

 private:
  Variable& variable_of(const WasteFinder::Finding& finding);
  std::string look_name_up(HostRange range);

  using Key = std::pair<HostAddress, std::size_t>;
  std::map<std::string, Variable> named_;
  std::map<Key, Variable> unnamed_;
  /// All that come after too many.
  Variable others_;
  /// By range and by the compiler's name for it, which is null from GCC.
  std::map<std::pair<Key, const char*>, Variable*> known_;
  std::optional<VariableNames> frames_names_;
  /// Reading the frames' variables takes milliseconds in a large program.
  int look_ups_left_ = 200;
};

}  // namespace ferry
