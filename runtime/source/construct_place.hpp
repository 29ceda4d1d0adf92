// Where a construct stands, as its user thinks of it: in which instantiation of a template, and
// which line of theirs has called the library that it is in. The look-ups read files, so make them
// under no device's mutex. What they return lasts as long as the process.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/source/source_location.hpp"

namespace ferry {

struct ConstructPlace {
  /// The construct's own, or else that of the call which led to `within`.
  SourceLocation location;
  /// The construct's, if it is in a header and its caller is known.
  std::optional<SourceLocation> within{};

  /// Equal for one line, with one instantiation and one caller.
  [[nodiscard]] std::string key() const;
  /// "app.cpp:41 in step, through loop.hpp:9 in each<Scale>". Very long names lose their middle.
  [[nodiscard]] std::string full() const;
};

/// What a call launches, if anything.
struct KernelIdentity {
  /// Its symbol, or else `code` has one. The text lasts as long as its program.
  std::string_view name{};
  HostAddress code = 0;
};

/// From the site alone.
const ConstructPlace& place_of_site(Site site);
/// For this thread's call in progress, whose stack has the callers.
const ConstructPlace& place_of_call(Site site, KernelIdentity kernel);

}  // namespace ferry
