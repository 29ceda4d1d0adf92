#include "runtime/observers/advice.hpp"

#include <algorithm>
#include <array>

#include "runtime/base/text.hpp"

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

constexpr double least_share = 0.05;

double cost_of(std::uint64_t bytes, const Traffic& traffic) {
  return traffic.bytes == 0 ? 0
                            : traffic.seconds_on_a_gpu * static_cast<double>(bytes) /
                                  static_cast<double>(traffic.bytes);
}

/// What the run would take with a GPU's copies. A CPU's time for the kernels says nothing about a
/// GPU's, so each then counts as no more than its launch.
double run_seconds_of(const ProfileReport& report) {
  constexpr double launch_seconds = 5e-6;
  const Usage& total = report.total;
  const double copies = total.to_device.seconds_on_a_gpu + total.to_host.seconds_on_a_gpu;
  if (!report.has_kernels_on_cpu) return report.seconds - total.copy_seconds() + copies;
  const double offloaded =
      std::max(total.host_seconds, total.kernel_seconds + total.copy_seconds());
  return std::max(0.0, report.seconds - offloaded - report.compile_seconds) + copies +
         (launch_seconds * static_cast<double>(total.launches));
}

/// One variable's waste of one kind.
struct Share {
  const std::set<std::string>* names;
  const std::map<const ProfileRow*, Advisor::Tally>* lines;
  std::uint64_t bytes = 0;
  double seconds = 0;
  /// The variable's waste of all kinds is worth advice, and this is a good part of it.
  bool stands_out = false;
};
using Shares = std::vector<Share>;

std::map<Waste, Share> shares_of(const Advisor::Variable& variable, double least_seconds) {
  std::map<Waste, Share> shares;
  double all_seconds = 0;
  for (const auto& [waste, lines] : variable.tallies) {
    Share& share = shares[waste] = {&variable.names, &lines};
    for (const auto& [row, tally] : lines) {
      share.bytes += tally.bytes_to_device + tally.other_bytes;
      if (waste == Waste::left_mapped) continue;
      share.seconds += cost_of(tally.bytes_to_device, row->usage.to_device) +
                       cost_of(tally.other_bytes, row->usage.to_host);
    }
    all_seconds += share.seconds;
  }
  constexpr double kinds_that_cost_time = wordings.size() - 1;
  for (auto& [waste, share] : shares) {
    share.stands_out =
        all_seconds >= least_seconds && share.seconds >= all_seconds / kinds_that_cost_time;
  }
  return shares;
}

double seconds_in(const Shares& shares) {
  double seconds = 0;
  for (const Share& share : shares) seconds += share.seconds;
  return seconds;
}

/// Variables that are wasted at the same lines go together. Those that do not matter by themselves
/// come as one more group if their sum does, since a large code spreads its copies over many.
std::vector<Shares> groups_worth_advice(const Shares& shares, double least_seconds) {
  std::map<std::vector<const ProfileRow*>, Shares> by_lines;
  for (const Share& share : shares) {
    std::vector<const ProfileRow*> rows;
    for (const auto& [row, tally] : *share.lines) rows.push_back(row);
    by_lines[rows].push_back(share);
  }
  std::vector<Shares> groups;
  Shares rest;
  for (auto& [rows, group] : by_lines) {
    if (seconds_in(group) >= least_seconds || std::ranges::any_of(group, &Share::stands_out)) {
      groups.push_back(std::move(group));
    } else {
      rest.insert(rest.end(), group.begin(), group.end());
    }
  }
  if (!rest.empty() && seconds_in(rest) >= least_seconds) groups.push_back(std::move(rest));
  return groups;
}

/// The one with the most bytes first. Of a round trip's two, that is the one which sends them back.
std::vector<Advice::Line> lines_in(const Shares& shares) {
  std::map<std::string, std::pair<Advice::Line, std::uint64_t>> by_place;
  for (const Share& share : shares) {
    for (const auto& [row, tally] : *share.lines) {
      auto& [line, bytes_to_device] = by_place[row->place.location.place()];
      line.location = row->place.location;
      line.count += tally.count;
      line.bytes += tally.bytes_to_device + tally.other_bytes;
      bytes_to_device += tally.bytes_to_device;
    }
  }
  std::vector<std::pair<Advice::Line, std::uint64_t>> ranked;
  ranked.reserve(by_place.size());
  for (auto& [place, entry] : by_place) ranked.push_back(std::move(entry));
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) {
    return std::tuple(entry.first.bytes, entry.second, -entry.first.location.line);
  });
  std::vector<Advice::Line> lines;
  lines.reserve(ranked.size());
  for (auto& [line, bytes_to_device] : ranked) lines.push_back(std::move(line));
  return lines;
}

/// The largest first.
std::vector<std::string> names_in(Shares shares) {
  std::ranges::sort(shares, [](const Share& one, const Share& other) {
    return std::tie(other.bytes, *one.names) < std::tie(one.bytes, *other.names);
  });
  std::vector<std::string> names;
  for (const Share& share : shares)
    names.insert(names.end(), share.names->begin(), share.names->end());
  return names;
}

std::string data_words(const std::vector<std::string>& names, bool has_unnamed) {
  constexpr std::size_t most_shown = 4;
  std::string data;
  for (std::size_t index = 0; index < std::min(most_shown, names.size()); ++index)
    data += text("{}{}", data.empty() ? "" : ", ", in_quotes(names[index]));
  if (has_unnamed || names.size() > most_shown) data += data.empty() ? "data" : " and other data";
  return data;
}

Advice advice_on(Waste waste, const Shares& shares, double run_seconds) {
  const auto [kind, one, several, pattern] = wordings.at(static_cast<std::size_t>(waste));
  Advice advice{.kind = kind, .lines = lines_in(shares), .variables = names_in(shares)};
  for (const Advice::Line& line : advice.lines) {
    advice.count += line.count;
    advice.bytes += line.bytes;
  }
  advice.seconds = seconds_in(shares);
  advice.share = advice.seconds > 0 ? advice.seconds / run_seconds : 0;
  const bool has_unnamed =
      std::ranges::any_of(shares, [](const Share& share) { return share.names->empty(); });
  advice.text =
      text(fmt::runtime(pattern), data_words(advice.variables, has_unnamed),
           text("{} {}", advice.count, advice.count == 1 ? one : several), size_text(advice.bytes));
  return advice;
}

}  // namespace

std::string Advisor::look_name_up(HostRange range) {
  if (!frames_names_ && look_ups_left_ > 0) {
    --look_ups_left_;
    frames_names_.emplace();
  }
  return frames_names_ ? frames_names_->name_of(range, nullptr) : "";
}

Advisor::Variable& Advisor::variable_of(const WasteFinder::Finding& finding) {
  // A program that keeps copying new ranges must not make these grow for ever.
  constexpr std::size_t most_known = std::size_t{1} << 16U;
  constexpr std::size_t most_unnamed = 1024;
  const Key range{finding.range.begin, finding.range.size};
  if (const auto found = known_.find({range, finding.variable}); found != known_.end())
    return *found->second;

  const bool has_room = known_.size() < most_known;
  std::string name = given_name(finding.variable);
  if (name.empty() && has_room) name = look_name_up(finding.range);
  Variable* variable = &others_;
  if (!name.empty()) {
    // Without its last section, so that `grids[0].u[0:n]` and `grids[0].v[0:n]` stay apart.
    variable = &named_[name.ends_with(']') ? name.substr(0, name.rfind('[')) : name];
    variable->names.insert(std::move(name));
  } else if (unnamed_.size() < most_unnamed || unnamed_.contains(range)) {
    variable = &unnamed_[range];
  }
  if (has_room) known_[{range, finding.variable}] = variable;
  return *variable;
}

void Advisor::add(const WasteFinder::Finding& finding) {
  Tally& tally = variable_of(finding).tallies[finding.waste][finding.row];
  ++tally.count;
  (finding.to_device ? tally.bytes_to_device : tally.other_bytes) += finding.range.size;
}

std::vector<Advice> Advisor::advice_for(const ProfileReport& report) const {
  const double run_seconds = run_seconds_of(report);
  const double least_seconds = least_share * run_seconds;
  std::map<Waste, Shares> by_kind;
  const auto collect = [&](const Variable& variable) {
    for (const auto& [waste, share] : shares_of(variable, least_seconds))
      by_kind[waste].push_back(share);
  };
  for (const auto& [name, variable] : named_) collect(variable);
  for (const auto& [range, variable] : unnamed_) collect(variable);
  collect(others_);

  std::vector<Advice> result;
  for (const auto& [waste, shares] : by_kind) {
    for (const Shares& group : waste == Waste::left_mapped
                                   ? std::vector<Shares>{shares}
                                   : groups_worth_advice(shares, least_seconds))
      result.push_back(advice_on(waste, group, run_seconds));
  }
  std::ranges::stable_sort(result, std::greater(),
                           [](const Advice& one) { return std::pair(one.seconds, one.bytes); });
  return result;
}

}  // namespace ferry
