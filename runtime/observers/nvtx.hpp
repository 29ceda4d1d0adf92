// An NVTX range for each directive and routine, named after its line, and for each range that the
// program names. They are for Nsight.
#pragma once

#include <memory>

#include "runtime/events/observer.hpp"

namespace ferry {

/// Null unless a tool is listening, and NVTX is installed.
std::unique_ptr<Observer> make_nvtx();

}  // namespace ferry
