// All that the settings ask to listen to the devices, as one observer.
#pragma once

#include <memory>

#include "runtime/events/observer.hpp"
#include "runtime/settings/settings.hpp"

namespace ferry {

/// Null if nothing listens. Throws if an output file cannot be written.
std::unique_ptr<Observer> make_observers(const Settings& settings);

/// Throws likewise, and leaves the files as a run with no device work would, so that those of an
/// earlier run cannot pass for this one's. The programs that this process starts are then one run.
void prepare_output_files(const Settings& settings);

}  // namespace ferry
