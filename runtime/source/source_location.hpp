// What a site means in the program's source. It reads files, so call it under no device's mutex.
#pragma once

#include <atomic>
#include <string>

#include "mapping/address.hpp"

namespace ferry {

struct SourceLocation {
  /// Empty, and 0, without debug information.
  std::string file{};
  int line = 0;
  std::string function{};
  /// Without debug information: "main+0x4c", or "app+0x11a9" if there are no symbols either.
  std::string address{};

  /// "app.c:41", or the address.
  [[nodiscard]] std::string place() const;
  /// "app.c:41 in step".
  [[nodiscard]] std::string full() const;
  [[nodiscard]] bool is_in_template() const { return function.find('<') != std::string::npos; }
  [[nodiscard]] bool is_in_library_header() const {
    return file.starts_with("/usr/include/") || file.find("/include/c++/") != std::string::npos;
  }
};

SourceLocation locate(Site site);
/// As without debug information.
SourceLocation locate_by_symbol(HostAddress return_address);

/// Set by a frontend whose compiler says more of a call than its debug information does.
inline std::atomic<void (*)(HostAddress return_address, SourceLocation& found)> amend_calls;

/// As the linker has it, but for C++ names, which are demangled. Empty if there is none.
std::string function_symbol_at(HostAddress address);

/// A symbol as the source spells it: without gfortran's, Flang's and GCC's decorations.
std::string plain_name(std::string_view symbol);

/// "lib::each<Scale>", for the symbol of that function or of a kernel in it. Empty unless it
/// belongs to a template.
std::string instantiation_of(std::string_view symbol);

}  // namespace ferry
