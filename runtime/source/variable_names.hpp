// Names for the program's data. Clang passes them with -g. For GCC they come from the symbols, and
// from the debug information of this thread's frames, so make this while the program's call is
// under way. It reads files, so make it under no device's mutex.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "mapping/address.hpp"

namespace ferry {

/// The expression in what Clang passes; empty if that is null or says nothing.
std::string given_name(const char* compilers_name);

/// "'a[0:n]' [0x1000, 0x1040) (64 bytes)", or the range alone if the name is empty.
std::string named_range(const std::string& name, HostRange range);

class VariableNames {
 public:
  struct Pointer {
    std::string name;
    /// As in DebugFile::Variable.
    std::optional<std::size_t> element_bytes;
  };

  VariableNames();

  /// The variable that holds the range's start, or else one that points to it. Empty if none is
  /// known.
  [[nodiscard]] std::string name_of(HostRange range, const char* compilers_name) const;
  [[nodiscard]] std::string describe(HostRange range, const char* compilers_name) const {
    return named_range(name_of(range, compilers_name), range);
  }

  /// The largest variable that holds the address; empty if none is known.
  [[nodiscard]] HostRange storage_at(HostAddress address) const;
  /// The innermost variable that points to just that address; null if none is known.
  [[nodiscard]] const Pointer* pointer_to(HostAddress address) const;

 private:
  /// By their ends.
  std::map<HostAddress, std::pair<HostRange, std::string>> storage_;
  std::map<HostAddress, Pointer> pointers_;
};

}  // namespace ferry
