#include "runtime/observers/range_profile.hpp"

#include <algorithm>

namespace ferry {
namespace {

double seconds_between(RangeProfile::Time start, RangeProfile::Time end) {
  return std::chrono::duration<double>(end - start).count();
}

std::vector<std::string> path_of(const NamedRange& range) {
  std::vector<std::string> path{range.name};
  for (const NamedRange* outer = range.outer; outer != nullptr; outer = outer->outer)
    path.insert(path.begin(), outer->name);
  return path;
}

}  // namespace

RangeRow& RangeProfile::row_of(const NamedRange* range) {
  // Those around it too, since a forked child has not seen them begin.
  for (const NamedRange* one = range; one != nullptr && !rows_.contains(one); one = one->outer)
    rows_[one].path = path_of(*one);
  return rows_.at(range);
}

void RangeProfile::begin(int thread, const NamedRange* range, Time now) {
  open_[thread].push_back({range, now});
  if (range != nullptr) ++row_of(range).count;
}

void RangeProfile::end(int thread, Time now) {
  const auto found = open_.find(thread);
  if (found == open_.end()) return;
  const auto [range, start] = found->second.back();
  if (range != nullptr) row_of(range).seconds += seconds_between(start, now);
  found->second.pop_back();
  if (found->second.empty()) open_.erase(found);
}

void RangeProfile::add(const NamedRange* range, const Usage& usage) {
  if (range != nullptr) row_of(range).usage += usage;
}

std::vector<RangeRow> RangeProfile::rows(Time now) const {
  std::map<const NamedRange*, RangeRow> totals = rows_;
  for (const auto& [thread, stack] : open_) {
    for (const auto& [range, start] : stack) {
      if (range != nullptr) totals.at(range).seconds += seconds_between(start, now);
    }
  }
  std::map<const NamedRange*, std::vector<const NamedRange*>> inner;
  for (const auto& [range, row] : rows_) {
    inner[range->outer].push_back(range);
    for (const NamedRange* outer = range->outer; outer != nullptr; outer = outer->outer)
      totals.at(outer).usage += row.usage;
  }

  std::vector<RangeRow> result;
  for (std::vector<const NamedRange*> pending{nullptr}; !pending.empty();) {
    const NamedRange* range = pending.back();
    pending.pop_back();
    if (range != nullptr) result.push_back(totals.at(range));
    std::vector<const NamedRange*>& next = inner[range];
    std::ranges::sort(next, {}, [&](const NamedRange* one) { return totals.at(one).seconds; });
    pending.insert(pending.end(), next.begin(), next.end());
  }
  return result;
}

}  // namespace ferry
