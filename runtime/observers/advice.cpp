#include "runtime/observers/advice.hpp"

#include <algorithm>

#include "runtime/base/text.hpp"
#include "runtime/source/variable_names.hpp"

namespace ferry {
namespace {

struct Wording {
  const char* kind;
  /// What is counted.
  const char* one;
  const char* several;
  /// With the data, the count and the bytes.
  const char* pattern;
};

/// In the order of Waste.
constexpr std::array<Wording, 6> wordings{{
    {"unchanged_upload", "time", "times",
     "{}: sent to the device unchanged {} ({}); if no kernel changes the device's copy, send "
     "it once and keep it there with `enter data` or a data region"},
    {"unchanged_download", "time", "times",
     "{}: fetched unchanged {} ({}); copy it back only after a kernel has changed it"},
    {"round_trip", "copy", "copies",
     "{}: fetched and sent back unchanged, in {} ({}); keep it on the device with a "
     "data region, and `update` what the host reads"},
    {"mapped_in_a_loop", "copy", "copies",
     "{}: mapped afresh in a loop, in {} ({}); map it once around the loop, and `update` "
     "only what the other side needs"},
    {"unused_upload", "time", "times",
     "{}: sent to the device {} ({}) and no kernel ran before it was replaced or dropped; use "
     "`create` or `alloc`, or leave the copy out"},
    {"left_mapped", "mapping", "mappings",
     "{}: still mapped at exit, in {} ({}); add `exit data` if its memory is needed "
     "earlier"},
}};

double cost_of(std::uint64_t bytes, const Traffic& traffic) {
  return traffic.bytes == 0 ? 0
                            : traffic.seconds_on_a_gpu * static_cast<double>(bytes) /
                                  static_cast<double>(traffic.bytes);
}

}  // namespace

void Advisor::add(const WasteFinder::Finding& finding, const std::string& place) {
  Tally& tally = tallies_[{place, finding.waste}];
  ++tally.count;
  (finding.to_device ? tally.bytes_to_device : tally.other_bytes) += finding.range.size;
  constexpr std::size_t most_ranges = 4;
  if (tally.ranges.contains(finding.range.begin)) return;
  tally.has_more_ranges = tally.ranges.size() == most_ranges;
  if (tally.has_more_ranges) return;
  std::string& name = tally.ranges[finding.range.begin] = given_name(finding.variable);
  if (name.empty() && look_ups_left_ > 0) {
    --look_ups_left_;
    name = VariableNames().name_of(finding.range, nullptr);
  }
}

std::vector<Advice> Advisor::advice_for(const ProfileReport& report) const {
  constexpr double least_share = 0.05;
  const Usage& total = report.total;
  const double run_seconds = report.seconds + total.to_device.seconds_on_a_gpu +
                             total.to_host.seconds_on_a_gpu - total.copy_seconds();
  std::map<std::string, const ProfileRow*> rows;
  for (const ProfileRow& row : report.rows) rows.emplace(row.location.place(), &row);

  std::vector<Advice> result;
  for (const auto& [key, tally] : tallies_) {
    const auto& [place, waste] = key;
    if (!rows.contains(place)) continue;
    const ProfileRow& row = *rows.at(place);
    const bool saves_time = waste != Waste::left_mapped;
    const double seconds = saves_time ? cost_of(tally.bytes_to_device, row.usage.to_device) +
                                            cost_of(tally.other_bytes, row.usage.to_host)
                                      : 0;
    if (saves_time && seconds < least_share * run_seconds) continue;

    std::set<std::string> names;
    for (const auto& [address, name] : tally.ranges) names.insert(name);
    const bool has_unnamed = names.erase("") > 0 || tally.has_more_ranges;
    std::string data;
    for (const std::string& name : names) data += (data.empty() ? "" : ", ") + in_quotes(name);
    if (has_unnamed) data += data.empty() ? "data" : " and other data";
    const auto [kind, one, several, pattern] = wordings.at(static_cast<std::size_t>(waste));
    const std::string count = text("{} {}", tally.count, tally.count == 1 ? one : several);
    const std::uint64_t bytes = tally.bytes_to_device + tally.other_bytes;
    result.push_back({kind,
                      row.location,
                      {names.begin(), names.end()},
                      tally.count,
                      bytes,
                      seconds,
                      seconds / run_seconds,
                      text(fmt::runtime(pattern), data, count, size_text(bytes))});
  }
  std::ranges::stable_sort(result, std::greater(),
                           [](const Advice& one) { return std::pair(one.seconds, one.bytes); });
  return result;
}

}  // namespace ferry
