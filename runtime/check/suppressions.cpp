#include "runtime/check/suppressions.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "runtime/base/error.hpp"
#include "runtime/base/values.hpp"
#include "runtime/check/findings.hpp"

namespace ferry::check {

Suppressions::Suppressions(std::string_view contents, const std::string& file) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (contents.starts_with(byte_order_mark)) contents.remove_prefix(byte_order_mark.size());
  int number = 0;
  for (const std::string& whole : split(contents, '\n')) {
    ++number;
    const std::string_view line = trimmed(whole);
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t end = std::min(line.find_first_of(": \t"), line.size());
    std::string_view pattern = trimmed(line.substr(end));
    if (pattern.starts_with(':')) pattern = trimmed(pattern.substr(1));
    Rule rule{normalized(line.substr(0, end)), pattern.empty() ? "*" : std::string(pattern)};
    std::ranges::replace(rule.kind, '_', '-');
    if (rule.kind != "*" && std::ranges::count(bug_names, rule.kind) == 0) {
      std::string kinds;
      for (const std::string_view name : bug_names) kinds += text("{}, ", name);
      throw Error("{}:{}: {} is no kind of finding; a line starts with {}or *", file, number,
                  in_quotes(line.substr(0, end)), kinds);
    }
    rules_.push_back(std::move(rule));
  }
}

bool Suppressions::covers(std::string_view kind, const SourceLocation& location,
                          const std::string& variable) const {
  const std::string place = location.place();
  const auto last_part = [](const std::string& path) { return path.substr(path.rfind('/') + 1); };
  const std::array names{place,
                         last_part(place),
                         location.file,
                         last_part(location.file),
                         location.function,
                         variable,
                         variable.substr(0, variable.find('['))};
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    const auto matches = [&](const std::string& name) {
      return !name.empty() &&
             (name == rule.pattern || fnmatch(rule.pattern.c_str(), name.c_str(), 0) == 0);
    };
    return (rule.kind == "*" || rule.kind == kind) && std::ranges::any_of(names, matches);
  });
}

}  // namespace ferry::check
