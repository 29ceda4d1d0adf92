#include "cli/merge.hpp"
#include "cli/rank_times.hpp"
#include "runtime/base/text.hpp"

namespace ferry::cli {

/// Each file becomes a process of its own, since machines reuse process ids. Their clocks are lined
/// up by the time of day.
std::string merge_traces(const std::vector<RankFile>& files, std::ostream& json) {
  const auto origin_of = [](const RankFile& file) {
    return file.document.at("otherData").value("clock_origin_us", std::int64_t{0});
  };
  const std::int64_t origin = origin_of(std::ranges::min(files, {}, origin_of));
  const Json header{{"format", 1}, {"ranks", files.size()}, {"clock_origin_us", origin}};
  json << R"({"otherData":)" << json_text(header) << R"(,"traceEvents":[)";

  std::string table = "  events   kernels    copies\n";
  RankTimes times(files);
  std::size_t process = 0;
  const char* separator = "\n";
  for (const RankFile& file : files) {
    ++process;
    const auto shift = static_cast<double>(origin_of(file) - origin);
    std::uint64_t events = 0;
    double kernels = 0;
    double copies = 0;
    read_without_events(file.path, [&](Json& event) {
      event["pid"] = process;
      if (event.contains("ts")) event["ts"] = event["ts"].get<double>() + shift;
      if (event.contains("id"))
        event["id"] = (event["id"].get<std::uint64_t>() * files.size()) + process;
      if (event.value("cat", "") == "kernel") kernels += 1e-6 * event.value("dur", 0.0);
      if (event.value("cat", "") == "copy") copies += 1e-6 * event.value("dur", 0.0);
      if (json) json << std::exchange(separator, ",\n") << json_text(event);
      ++events;
    });
    times.add(file, kernels + copies);
    table += text("{:>8} {:>9} {:>9}  {}\n", events, time_text(kernels), time_text(copies),
                  escaped(file.label));
  }
  const bool is_incomplete = std::ranges::any_of(files, &RankFile::is_incomplete);
  json << "\n]" << (is_incomplete ? R"(,"incomplete":true)" : "") << "}\n";
  return table + times.verdict();
}

}  // namespace ferry::cli
