#include "runtime/check/report/suppressions.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "runtime/base/error.hpp"
#include "runtime/base/values.hpp"
#include "runtime/check/report/findings.hpp"

namespace ferry::check {
namespace {

/// They may end in LF, CR LF or CR.
std::vector<std::string> lines_of(std::string_view contents) {
  std::vector<std::string> lines;
  for (std::string& part : split(contents, '\n')) {
    if (part.ends_with('\r')) part.pop_back();
    std::ranges::move(split(part, '\r'), std::back_inserter(lines));
  }
  return lines;
}

std::string pattern_in(std::string_view after_kind) {
  std::string_view pattern = trimmed(after_kind);
  if (pattern.starts_with(':')) pattern = trimmed(pattern.substr(1));
  return pattern.empty() ? "*" : std::string(pattern);
}

}  // namespace

Suppressions::Suppressions(std::string_view contents, const std::string& file) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (contents.starts_with(byte_order_mark)) contents.remove_prefix(byte_order_mark.size());
  if (contents.starts_with("\xff\xfe") || contents.starts_with("\xfe\xff"))
    throw Error("{} is in UTF-16; save it as UTF-8", in_quotes(file));
  int number = 0;
  for (const std::string& whole : lines_of(contents)) {
    ++number;
    const std::string_view line = trimmed(whole);
    const std::string_view meant = trimmed(line.substr(0, line.find('#')));
    if (meant.empty()) continue;
    const std::size_t end = std::min(meant.find_first_of(": \t"), meant.size());
    Rule rule{normalized(line.substr(0, end)), pattern_in(meant.substr(end)),
              pattern_in(line.substr(end)), text("{}:{}: {}", file, number, in_quotes(meant))};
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
                          const std::string& variable) {
  const std::string place = location.place();
  const auto last_part = [](const std::string& path) { return path.substr(path.rfind('/') + 1); };
  const std::array names{place,
                         last_part(place),
                         location.file,
                         last_part(location.file),
                         location.function,
                         variable,
                         variable.substr(0, variable.find('['))};
  const auto matches = [&](const std::string& pattern) {
    return std::ranges::any_of(names, [&](const std::string& name) {
      return !name.empty() && (name == pattern || fnmatch(pattern.c_str(), name.c_str(), 0) == 0);
    });
  };
  bool is_covered = false;
  for (Rule& rule : rules_) {
    if ((rule.kind == "*" || rule.kind == kind) &&
        (matches(rule.pattern) || matches(rule.whole_pattern)))
      is_covered = rule.is_used = true;
  }
  return is_covered;
}

std::vector<std::string> Suppressions::unused() const {
  std::vector<std::string> descriptions;
  for (const Rule& rule : rules_) {
    if (!rule.is_used) descriptions.push_back(rule.description);
  }
  return descriptions;
}

}  // namespace ferry::check
