// FERRY_LOG: lines on stderr that say what the devices were given to do.
#pragma once

#include <memory>

#include "runtime/events/observer.hpp"
#include "runtime/settings/settings.hpp"

namespace ferry {

/// Null if the level is off.
std::unique_ptr<Observer> make_log(LogLevel level);

}  // namespace ferry
