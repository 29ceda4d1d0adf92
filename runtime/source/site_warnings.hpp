// Warnings about a construct. Each is printed once, and kept, since the construct's kernel may
// fault later for that very reason.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "mapping/address.hpp"

namespace ferry {

enum class Warning : std::uint8_t { unnamed_pointer, missed_attachment };

/// About the call in progress. `words` gives the message and then its details, and is called only
/// the first time for each `subject`. Call it under no device's mutex.
void warn_once(Warning kind, HostAddress subject,
               const std::function<std::vector<std::string>()>& words);

/// The lines of those that a site has had.
std::vector<std::string> warnings_at(Site site);

}  // namespace ferry
