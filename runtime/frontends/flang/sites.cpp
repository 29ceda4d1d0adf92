#include "runtime/frontends/flang/sites.hpp"

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/base/values.hpp"
#include "runtime/source/site.hpp"
#include "runtime/source/source_location.hpp"

namespace ferry::flang {
namespace {

struct Statement {
  /// Tells whether another library has come to the address; it is never read again.
  const char* text = nullptr;
  int line = 0;
};

/// The mutex guards only this, and nothing is locked under it.
struct Statements {
  std::mutex mutex;
  std::map<HostAddress, Statement> by_caller;
  std::map<const void*, int> kernel_lines;
};

Statements& statements() {
  static auto& all = *new Statements;
  return all;
}

/// It reads ";FIRModule;function;line;column;;".
int line_in(const char* text) {
  const std::vector<std::string> fields = split(text, ';');
  return fields.size() < 4 ? 0 : static_cast<int>(parse_count(fields[3]).value_or(0));
}

void amend_line(HostAddress caller, SourceLocation& found) {
  const std::lock_guard lock(statements().mutex);
  const auto statement = statements().by_caller.find(caller);
  if (statement != statements().by_caller.end() && statement->second.line != 0 && found.line != 0)
    found.line = statement->second.line;
}

}  // namespace

Site site_of(const char* text, const void* caller) {
  const std::lock_guard lock(statements().mutex);
  Statement& statement = statements().by_caller[host_address(caller)];
  if (statement.text != text) {
    statement = {text, line_in(text)};
    amend_calls.store(amend_line);
  }
  return site_of_return(caller);
}

/// The name ends with `_lLINE`, or with `_lLINE_COUNT`.
void note_kernel(const void* key, std::string_view name) {
  const std::size_t mark = name.rfind("_l");
  if (mark == std::string_view::npos) return;
  const std::string_view rest = name.substr(mark + 2);
  const auto line = parse_count(rest.substr(0, rest.find('_')));
  const std::lock_guard lock(statements().mutex);
  statements().kernel_lines[key] = static_cast<int>(line.value_or(0));
  amend_calls.store(amend_line);
  has_kernels.store(true);
}

bool note_launch(const void* key, const void* caller) {
  const std::lock_guard lock(statements().mutex);
  const auto kernel = statements().kernel_lines.find(key);
  if (kernel == statements().kernel_lines.end()) return false;
  statements().by_caller[host_address(caller)] = {.line = kernel->second};
  return true;
}

}  // namespace ferry::flang
