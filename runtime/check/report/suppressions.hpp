// The findings that a user does not want. docs/checking.md has the file's format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/source/source_location.hpp"

namespace ferry::check {

class Suppressions {
 public:
  Suppressions() = default;
  /// Throws an Error that names the file's line if one cannot be understood.
  Suppressions(std::string_view contents, const std::string& file);

  bool covers(std::string_view kind, const SourceLocation& location, const std::string& variable);
  /// The lines that have covered nothing, each with its place.
  [[nodiscard]] std::vector<std::string> unused() const;

 private:
  struct Rule {
    std::string kind;
    std::string pattern;
    /// With what was taken for a comment, since a file's name may have a '#' too.
    std::string whole_pattern;
    std::string description;
    bool is_used = false;
  };
  std::vector<Rule> rules_;
};

}  // namespace ferry::check
