// FERRY_PROFILE: totals by source line, and advice. docs/observing.md describes it.
#pragma once

#include <memory>
#include <string>

#include "runtime/events/observer.hpp"

namespace ferry {

/// With an empty name it prints a table on stderr instead of writing JSON.
std::unique_ptr<Observer> make_profile(const std::string& file);

/// The JSON of a run with no device work.
std::string empty_profile();

}  // namespace ferry
