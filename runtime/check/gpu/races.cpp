#include "runtime/check/gpu/races.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "runtime/base/text.hpp"
#include "runtime/check/gpu/race_words.hpp"
#include "runtime/check/report/findings.hpp"
#include "runtime/source/source_location.hpp"

namespace ferry::check::gpu {
namespace {

using Race = GpuWatcher::Race;
using Deed = GpuWatcher::Deed;

bool is_guarded(const Deed& deed) { return deed.is_atomic || deed.holds_lock; }

bool has_two_writes(const Race& race) { return race.earlier.writes && race.later.writes; }

/// Puts the access that is to be mended in `later`, whichever of the two ran first.
Race blame(Race race) {
  const auto guilt = [](const Deed& deed) {
    return std::tuple(!is_guarded(deed), locate(deed.site).line, deed.writes);
  };
  if (guilt(race.earlier) > guilt(race.later)) std::swap(race.earlier, race.later);
  return race;
}

Mistake diagnose(const std::vector<Race>& races) {
  const auto any = [&](auto test) { return std::ranges::any_of(races, test); };
  const Race& first = races.front();
  if (first.is_equal) return Mistake::equal_writes;
  if (first.earlier.holds_lock && first.later.holds_lock) return Mistake::different_locks;
  if (first.earlier.holds_lock) return Mistake::outside_lock;
  if (first.earlier.is_atomic) return Mistake::beside_atomic;

  const auto overwrites = [](const Deed& deed) { return deed.writes && !deed.is_update; };
  const bool overwrites_value =
      any([&](const Race& race) { return overwrites(race.earlier) || overwrites(race.later); });
  const bool is_scalar =
      first.area.range.size <= 2 * first.value.size && first.area.range.size <= sizeof(long double);
  if (any(has_two_writes) && overwrites_value) return Mistake::shared_scratch;
  if (any(has_two_writes)) return is_scalar ? Mistake::unreduced_scalar : Mistake::unguarded_update;
  if (first.area.range.size == first.value.size) return Mistake::unordered_scalar;
  const bool is_in_one_group =
      !any([](const Race& race) { return race.earlier.thread.group != race.later.thread.group; });
  return is_in_one_group && first.earlier.site != first.later.site ? Mistake::missing_barrier
                                                                   : Mistake::dependence;
}

/// Writes say more than reads, and a race between groups more than one within.
auto rank_of(const Race& race) {
  return std::tuple(race.is_equal, !has_two_writes(race), locate(race.later.site).line,
                    race.earlier.thread.group == race.later.thread.group, race.value.begin);
}

/// Finding a name takes long, and a kernel may be launched very often, with its data anywhere.
bool is_worth_naming(const Race& race, const std::optional<Mapped>& mapping) {
  constexpr std::size_t most_addresses = 8;
  static auto& seen = *new std::map<std::pair<Site, bool>, std::set<HostAddress>>;
  std::set<HostAddress>& addresses = seen[{race.later.site, race.is_equal}];
  return addresses.size() < most_addresses &&
         addresses.insert(mapping ? mapping->host.begin : race.area.range.begin).second;
}

void report_variable(GpuWatcher::Model model, std::vector<Race>& races) {
  std::ranges::stable_sort(races, {}, rank_of);
  const Mistake mistake = diagnose(races);
  const auto* entry = records().by_twin.find({races.front().value.begin, 1});
  const std::optional mapping = entry == nullptr ? std::nullopt : std::optional(entry->second);
  std::set<Site> lines;
  for (const Race& race : races) {
    if (race.is_equal && mistake != Mistake::equal_writes) break;
    if (!lines.insert(race.later.site).second) continue;
    if (!is_worth_naming(race, mapping)) continue;
    report({.bug = race.is_equal ? Bug::equal_writes : Bug::data_race,
            .site = race.later.site,
            .data = race.value,
            .mapping = mapping,
            .other = race.earlier.site,
            .race = describe_race(model, race, mistake, mapping)});
  }
}

}  // namespace

void report_races(GpuWatcher::Model model, std::span<const Race> races) {
  std::map<HostAddress, std::vector<Race>> by_variable;
  for (const Race& race : races) by_variable[race.area.range.begin].push_back(blame(race));
  for (auto& [begin, its_races] : by_variable) report_variable(model, its_races);
}

}  // namespace ferry::check::gpu
