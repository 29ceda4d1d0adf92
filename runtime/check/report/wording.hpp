// The words for a finding.
#pragma once

#include <string>
#include <vector>

#include "runtime/check/report/findings.hpp"
#include "runtime/source/source_location.hpp"

namespace ferry::check {

enum class Language : std::uint8_t { openacc, openmp };

struct Worded {
  Bug bug;
  SourceLocation location;
  std::string variable;
  std::string message{};
  std::string mend{};
  /// Those that apply have a line, or an address.
  SourceLocation mapped_at{};
  SourceLocation other{};
  SourceLocation kernel{};

  [[nodiscard]] std::vector<std::string> lines() const;
};

Worded put_into_words(const Finding& finding, Language language);

}  // namespace ferry::check
