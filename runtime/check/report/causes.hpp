// One mistake shows at every line that uses its data. Those lines make one finding.
#pragma once

#include <string>
#include <vector>

#include "runtime/check/report/wording.hpp"

namespace ferry::check {

/// The first line at which a mistake has shown, and the later ones.
struct Cause {
  Finding facts;
  Worded words;
  std::vector<std::string> also_at{};

  /// Whether mending the first line's mistake cures this finding too.
  [[nodiscard]] bool explains(const Finding& finding, const Worded& its_words) const;
};

/// Fills in the `pointees` of one kernel's findings.
void gather_pointees(std::vector<Finding>& findings);

}  // namespace ferry::check
