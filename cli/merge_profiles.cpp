#include <map>

#include "cli/merge.hpp"
#include "cli/rank_times.hpp"
#include "runtime/base/text.hpp"
#include "runtime/source/construct_place.hpp"

namespace ferry::cli {
namespace {

double device_seconds(const Json& usage) {
  return usage.at("kernel_seconds").get<double>() + usage.at("copy_seconds").get<double>();
}

/// Peaks are each device's own, so the largest stands for them. Other figures add up.
void add_usage(Json& sum, const Json& usage) {
  for (const auto& [key, value] : usage.items()) {
    Json& total = sum[key];
    if (total.is_null() || !value.is_number() || key == "line") {
      if (total.is_null()) total = value;
    } else if (key.starts_with("peak_")) {
      total = std::max(total, value);
    } else if (value.is_number_float()) {
      total = total.get<double>() + value.get<double>();
    } else {
      total = total.get<std::uint64_t>() + value.get<std::uint64_t>();
    }
  }
  const double seconds = sum.at("copy_seconds").get<double>();
  const double bytes =
      sum.at("bytes_to_device").get<double>() + sum.at("bytes_to_host").get<double>();
  sum["bytes_per_second"] = seconds > 0 ? bytes / seconds : 0;
}

std::string rank_row(const Json& usage, const std::string& label) {
  return text("{:>8} {:>9} {:>9} {:>9} {:>10} {:>10}  {}\n",
              usage.at("launches").get<std::uint64_t>(),
              time_text(usage.at("host_seconds").get<double>()),
              time_text(usage.at("kernel_seconds").get<double>()),
              time_text(usage.at("copy_seconds").get<double>()),
              size_text(usage.at("bytes_to_device").get<std::uint64_t>()),
              size_text(usage.at("bytes_to_host").get<std::uint64_t>()), escaped(label));
}

SourceLocation location_in(const Json& site) {
  return {.file = site.value("file", ""),
          .line = site.value("line", 0),
          .function = site.value("function", ""),
          .address = site.at("location").get<std::string>()};
}

ConstructPlace place_in(const Json& site) {
  ConstructPlace place{location_in(site)};
  if (site.contains("within")) place.within = location_in(site["within"]);
  return place;
}

std::string site_label(const Json& site) {
  const ConstructPlace place = place_in(site);
  return place.within || place.location.is_in_template() ? place.full() : place.location.address;
}

std::string range_label(const Json& range) {
  std::string label;
  for (const Json& name : range.at("path"))
    label += text("{}{}", label.empty() ? "" : " > ", in_quotes(name.get<std::string>()));
  return label;
}

/// The ranks' sites, or their ranges.
class MergedRows {
 public:
  explicit MergedRows(const std::vector<RankFile>& files) : no_times_(files) {}

  void add(const std::string& key, const Json& row, const RankFile& file, double seconds) {
    Row& joined = rows_.try_emplace(key, Row{Json(), no_times_}).first->second;
    add_usage(joined.sum, row);
    joined.times.add(file, seconds);
  }

  /// Adds them to `list`, the longest first, and returns the lines of their table.
  std::string finish(Json& list, std::string (*label)(const Json&)) {
    constexpr std::size_t most_rows = 20;
    std::vector<Row*> ranked;
    ranked.reserve(rows_.size());
    for (auto& [key, row] : rows_) ranked.push_back(&row);
    std::ranges::stable_sort(ranked, std::greater(),
                             [](const Row* row) { return row->times.most(); });
    std::string table;
    for (Row* row : ranked) {
      const RankTimes& times = row->times;
      row->sum["imbalance"] = times.imbalance();
      list.push_back(row->sum);
      if (list.size() > most_rows || times.most() <= 0) continue;
      table += text("{:>9} {:>9} {:>8.0f}%  {} ({})\n", time_text(times.least()),
                    time_text(times.most()), 100 * times.imbalance(), escaped(label(row->sum)),
                    times.slowest());
    }
    return table;
  }

 private:
  struct Row {
    Json sum;
    RankTimes times;
  };

  RankTimes no_times_;
  std::map<std::string, Row> rows_;
};

}  // namespace

std::string merge_profiles(const std::vector<RankFile>& files, std::ostream& json) {
  Json merged{{"format", 1},
              {"rank", nullptr},
              {"seconds", 0.0},
              {"totals", Json::object()},
              {"kernels_on_cpu", false},
              {"ranks", Json::array()},
              {"sites", Json::array()},
              {"ranges", Json::array()},
              {"advice", Json::array()}};
  if (std::ranges::any_of(files, &RankFile::is_incomplete)) merged["incomplete"] = true;
  MergedRows sites(files);
  MergedRows ranges(files);
  RankTimes times(files);
  std::string table = "launches   in call   kernels    copies  to device    to host\n";
  for (const RankFile& file : files) {
    const Json& profile = file.document;
    const Json rank = profile.value("rank", Json());
    merged["seconds"] = std::max(merged["seconds"], profile.at("seconds"));
    merged["ranks"].push_back({{"rank", rank},
                               {"file", file.path},
                               {"seconds", profile.at("seconds")},
                               {"totals", profile.at("totals")}});
    if (file.is_incomplete) merged["ranks"].back()["incomplete"] = true;
    add_usage(merged["totals"], profile.at("totals"));
    if (profile.value("kernels_on_cpu", false)) merged["kernels_on_cpu"] = true;
    for (const Json& site : profile.at("sites"))
      sites.add(place_in(site).key(), site, file, device_seconds(site));
    for (const Json& range : profile.value("ranges", Json::array()))
      ranges.add(json_text(range.at("path")), range, file, range.at("seconds").get<double>());
    for (Json advice : profile.value("advice", Json::array())) {
      advice["rank"] = rank;
      merged["advice"].push_back(std::move(advice));
    }
    times.add(file, device_seconds(profile.at("totals")));
    table += rank_row(profile.at("totals"), file.label);
  }

  const char* all = merged.contains("incomplete") ? "in all (incomplete)" : "in all";
  table += rank_row(merged["totals"], all);
  table += "\ndevice time:\n    least      most imbalance  where (slowest)\n";
  table += sites.finish(merged["sites"], site_label);
  if (const std::string lines = ranges.finish(merged["ranges"], range_label); !lines.empty())
    table += "\ntime in ranges:\n    least      most imbalance  range (slowest)\n" + lines;
  merged["imbalance"] = times.imbalance();
  json << json_text(merged, 1) << '\n';
  return table + times.verdict();
}

}  // namespace ferry::cli
