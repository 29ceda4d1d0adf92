#include "runtime/settings/spelling.hpp"

#include <unistd.h>

#include <algorithm>

#include "runtime/base/job.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/values.hpp"
#include "runtime/settings/settings.hpp"

namespace ferry {
namespace {

constexpr std::string_view ferry_prefix = "ferry_";

/// The settings themselves say which there are, but for those that the virtual GPU's driver reads.
const std::vector<std::string>& ferry_variables() {
  static const auto* const names = [] {
    auto* asked = new std::vector<std::string>{"FERRY_VIRTUAL_DEVICES", "FERRY_VIRTUAL_MEMORY",
                                               "FERRY_VIRTUAL_ARCH",    "FERRY_VIRTUAL_STRICT",
                                               "FERRY_VIRTUAL_PAGE",    "FERRY_VIRTUAL_INIT_ERROR",
                                               "FERRY_VIRTUAL_CALLS",   "FERRY_VIRTUAL_LAUNCHES"};
    asked->emplace_back(run_variable);
    Settings::read([asked](const char* name) -> const char* {
      if (normalized(name).starts_with(ferry_prefix)) asked->emplace_back(name);
      return nullptr;
    });
    return asked;
  }();
  return *names;
}

/// Swapping two neighbours counts as one edit.
std::size_t edits_between(std::string_view one, std::string_view other) {
  std::vector table(one.size() + 1, std::vector<std::size_t>(other.size() + 1));
  for (std::size_t i = 0; i <= one.size(); ++i) {
    for (std::size_t j = 0; j <= other.size(); ++j) {
      std::size_t& edits = table[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      edits = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1,
                        table[i - 1][j - 1] + (one[i - 1] == other[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1])
        edits = std::min(edits, table[i - 2][j - 2] + 1);
    }
  }
  return table.back().back();
}

}  // namespace

std::string_view meant_variable(std::string_view name) {
  constexpr std::size_t longest = 64;
  if (name.size() > longest ||
      !normalized(name.substr(0, ferry_prefix.size())).starts_with(ferry_prefix))
    return {};
  const std::string typed = normalized(name).substr(ferry_prefix.size());
  std::string_view best;
  std::size_t fewest = longest;
  for (const std::string& known : ferry_variables()) {
    if (known == name) return {};
    const std::string word = normalized(known).substr(ferry_prefix.size());
    const std::size_t edits = edits_between(typed, word);
    const bool is_near = edits <= 1 + (word.size() / 4) || typed.starts_with(word) ||
                         (typed.size() >= 4 && (word.starts_with(typed) || word.ends_with(typed)));
    if (!is_near || edits >= fewest) continue;
    best = known;
    fewest = edits;
  }
  return best;
}

std::vector<std::string> warn_of_misspelt_variables() {
  std::vector<std::string> names;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (**entry != 'F' && **entry != 'f') continue;
    const std::string_view name =
        std::string_view(*entry).substr(0, std::string_view(*entry).find('='));
    const std::string_view meant = meant_variable(name);
    if (meant.empty()) continue;
    print_line(text("warning: {}{} is not a setting, and is ignored; did you mean {}?",
                    rank_prefix(), name, meant));
    names.emplace_back(name);
  }
  return names;
}

}  // namespace ferry
