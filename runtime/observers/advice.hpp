// Turns wasted copies into advice for source lines, ranked by the time that it would save.
#pragma once

#include <map>
#include <set>

#include "runtime/observers/profile_report.hpp"
#include "runtime/observers/waste.hpp"

namespace ferry {

class Advisor {
 public:
  /// `place` stands for the finding's line. Call it while the program's call is under way if
  /// possible, since stack variables have no names afterwards.
  void add(const WasteFinder::Finding& finding, const std::string& place);

  /// What would save a twentieth of the run or more, then the mappings that were left.
  [[nodiscard]] std::vector<Advice> advice_for(const ProfileReport& report) const;

 private:
  struct Tally {
    std::uint64_t count = 0;
    std::uint64_t bytes_to_device = 0;
    std::uint64_t other_bytes = 0;
    /// The first few, with their names.
    std::map<HostAddress, std::string> ranges{};
    bool has_more_ranges = false;
  };

  std::map<std::pair<std::string, Waste>, Tally> tallies_;
  /// Looking a name up takes milliseconds in a large program.
  int look_ups_left_ = 200;
};

}  // namespace ferry
