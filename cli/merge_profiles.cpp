#include <map>

#include "cli/merge.hpp"
#include "cli/rank_times.hpp"
#include "runtime/base/text.hpp"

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

struct MergedSite {
  Json sum;
  RankTimes times;
};

std::string site_table(std::vector<MergedSite*> sites) {
  constexpr std::size_t most_rows = 20;
  sites.resize(std::min(sites.size(), most_rows));
  std::string table = "\ndevice time:\n    least      most imbalance  where (slowest)\n";
  for (const MergedSite* site : sites) {
    const RankTimes& times = site->times;
    if (times.most() <= 0) continue;
    table += text("{:>9} {:>9} {:>8.0f}%  {} ({})\n", time_text(times.least()),
                  time_text(times.most()), 100 * times.imbalance(),
                  escaped(site->sum.at("location").get<std::string>()), times.slowest());
  }
  return table;
}

}  // namespace

std::string merge_profiles(const std::vector<RankFile>& files, std::ostream& json) {
  Json merged{{"format", 1},
              {"rank", nullptr},
              {"seconds", 0.0},
              {"totals", Json::object()},
              {"ranks", Json::array()},
              {"sites", Json::array()},
              {"advice", Json::array()}};
  if (std::ranges::any_of(files, &RankFile::is_incomplete)) merged["incomplete"] = true;
  std::map<std::string, MergedSite> by_location;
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
    for (const Json& site : profile.at("sites")) {
      MergedSite& joined = by_location
                               .try_emplace(site.at("location").get<std::string>(),
                                            MergedSite{Json(), RankTimes(files)})
                               .first->second;
      add_usage(joined.sum, site);
      joined.times.add(file, device_seconds(site));
    }
    for (Json advice : profile.value("advice", Json::array())) {
      advice["rank"] = rank;
      merged["advice"].push_back(std::move(advice));
    }
    times.add(file, device_seconds(profile.at("totals")));
    table += rank_row(profile.at("totals"), file.label);
  }

  std::vector<MergedSite*> sites;
  sites.reserve(by_location.size());
  for (auto& [location, site] : by_location) sites.push_back(&site);
  std::ranges::stable_sort(sites, std::greater(),
                           [](const MergedSite* site) { return site->times.most(); });
  for (MergedSite* site : sites) {
    site->sum["imbalance"] = site->times.imbalance();
    merged["sites"].push_back(site->sum);
  }
  merged["imbalance"] = times.imbalance();
  json << json_text(merged, 1) << '\n';
  const char* all = merged.contains("incomplete") ? "in all (incomplete)" : "in all";
  return table + rank_row(merged["totals"], all) + site_table(sites) + times.verdict();
}

}  // namespace ferry::cli
