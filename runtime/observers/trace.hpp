// FERRY_TRACE: a timeline in Chrome's trace-event format. docs/observing.md describes it.
#pragma once

#include <memory>
#include <string>

#include "runtime/events/observer.hpp"

namespace ferry {

std::unique_ptr<Observer> make_trace(const std::string& file);

/// That of a run with no device work.
std::string empty_trace();

}  // namespace ferry
