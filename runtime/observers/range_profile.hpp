// The profile's figures for the ranges that the program names. Guarded by its owner.
#pragma once

#include <chrono>
#include <map>
#include <vector>

#include "runtime/events/range_stack.hpp"
#include "runtime/observers/profile_report.hpp"

namespace ferry {

class RangeProfile {
 public:
  using Time = std::chrono::steady_clock::time_point;

  /// `range` may be null, here and in `add`.
  void begin(int thread, const NamedRange* range, Time now);
  void end(int thread, Time now);
  /// It counts for the ranges around that one too.
  void add(const NamedRange* range, const Usage& usage);

  /// Those that are still open count up to now.
  [[nodiscard]] std::vector<RangeRow> rows(Time now) const;

 private:
  struct Open {
    const NamedRange* range;
    Time start;
  };

  /// Its `usage` is without that of the ranges inside.
  RangeRow& row_of(const NamedRange* range);

  std::map<const NamedRange*, RangeRow> rows_;
  /// By thread, with the innermost last.
  std::map<int, std::vector<Open>> open_;
};

}  // namespace ferry
