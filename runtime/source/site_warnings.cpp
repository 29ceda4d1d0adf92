#include "runtime/source/site_warnings.hpp"

#include <map>
#include <mutex>
#include <set>
#include <span>

#include "runtime/base/job.hpp"
#include "runtime/base/text.hpp"
#include "runtime/source/site.hpp"
#include "runtime/source/source_location.hpp"

namespace ferry {
namespace {

struct GivenWarnings {
  /// Guards the other two.
  std::mutex mutex;
  std::set<std::pair<Warning, HostAddress>> subjects;
  std::map<Site, std::vector<std::string>> lines;
};

GivenWarnings& given_warnings() {
  static GivenWarnings& given = *new GivenWarnings;
  return given;
}

}  // namespace

void warn_once(Warning kind, HostAddress subject,
               const std::function<std::vector<std::string>()>& words) {
  GivenWarnings& given = given_warnings();
  std::unique_lock lock(given.mutex);
  if (!given.subjects.emplace(kind, subject).second) return;
  lock.unlock();

  const Site site = current_site();
  const std::vector<std::string> said = words();
  std::vector lines{text("warning: {}{}: {}: {}", rank_prefix(), locate(site).full(),
                         InEntryPoint::current_name(), said.front())};
  for (const std::string& detail : std::span(said).subspan(1)) lines.push_back("  " + detail);
  print_lines(lines);

  lock.lock();
  std::vector<std::string>& kept = given.lines[site];
  kept.push_back("it had this warning: " + said.front());
  kept.insert(kept.end(), lines.begin() + 1, lines.end());
}

std::vector<std::string> warnings_at(Site site) {
  GivenWarnings& given = given_warnings();
  const std::lock_guard lock(given.mutex);
  const auto found = given.lines.find(site);
  return found == given.lines.end() ? std::vector<std::string>{} : found->second;
}

}  // namespace ferry
