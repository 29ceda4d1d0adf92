#include "runtime/observers/profile_report.hpp"

#include <algorithm>
#include <span>

#include "runtime/base/job.hpp"
#include "runtime/base/text.hpp"

namespace ferry {
namespace {

double bandwidth(const Usage& usage) {
  const auto bytes = static_cast<double>(usage.to_device.bytes + usage.to_host.bytes);
  return usage.copy_seconds() > 0 ? bytes / usage.copy_seconds() : 0;
}

std::string row_text(const Usage& usage, const std::string& where) {
  const auto unless_zero = [](auto value, const std::string& words) {
    return value > 0 ? words : "-";
  };
  const auto time = [&](double seconds) { return unless_zero(seconds, time_text(seconds)); };
  const auto size = [&](std::uint64_t bytes) { return unless_zero(bytes, size_text(bytes)); };
  return text("{:>8} {:>9} {:>9} {:>9} {:>10} {:>10} {:>6}  {}",
              unless_zero(usage.launches, std::to_string(usage.launches)), time(usage.host_seconds),
              time(usage.kernel_seconds), time(usage.copy_seconds()), size(usage.to_device.bytes),
              size(usage.to_host.bytes),
              unless_zero(bandwidth(usage), text("{:.2f}", bandwidth(usage) / 1e9)), where);
}

constexpr std::size_t most_rows = 30;
constexpr const char* columns =
    "launches   in call   kernels    copies  to device    to host   GB/s";

/// The longest of them, each under the one around it.
void add_range_table(const std::vector<RangeRow>& ranges, std::vector<std::string>& lines) {
  if (ranges.empty()) return;
  std::vector<const RangeRow*> shown;
  shown.reserve(ranges.size());
  for (const RangeRow& range : ranges) shown.push_back(&range);
  std::ranges::stable_sort(shown, std::greater(), &RangeRow::seconds);
  shown.resize(std::min(most_rows, shown.size()));
  std::ranges::sort(shown);

  lines.push_back(text("{}  range", columns));
  for (const RangeRow* range : shown) {
    lines.push_back(
        row_text(range->usage,
                 text("{}{}: {}, entered {} time{}", std::string(2 * (range->path.size() - 1), ' '),
                      in_quotes(range->path.back()), time_text(range->seconds), range->count,
                      range->count == 1 ? "" : "s")));
  }
  if (ranges.size() > most_rows)
    lines.push_back(
        text("and {} more ranges, which --profile=FILE has", ranges.size() - most_rows));
}

/// "a.c:3, a.c:9, b.c:4 and 12 more lines".
std::string places_text(const std::vector<Advice::Line>& lines) {
  constexpr std::size_t most_places = 3;
  std::string places;
  for (const Advice::Line& line : std::span(lines).first(std::min(most_places, lines.size())))
    places += text("{}{}", places.empty() ? "" : ", ", line.location.place());
  if (lines.size() <= most_places) return places;
  const std::size_t more = lines.size() - most_places;
  return text("{} and {} more line{}", places, more, more == 1 ? "" : "s");
}

Json location_json(const SourceLocation& location) {
  return {{"location", location.place()},
          {"file", location.file},
          {"line", location.line},
          {"function", location.function}};
}

Json usage_json(const Usage& usage) {
  return {{"calls", usage.calls},
          {"launches", usage.launches},
          {"bytes_to_device", usage.to_device.bytes},
          {"bytes_to_host", usage.to_host.bytes},
          {"host_seconds", usage.host_seconds},
          {"kernel_seconds", usage.kernel_seconds},
          {"copy_seconds", usage.copy_seconds()},
          {"bytes_per_second", bandwidth(usage)}};
}

}  // namespace

Traffic& Traffic::operator+=(const Traffic& other) {
  bytes += other.bytes;
  seconds += other.seconds;
  seconds_on_a_gpu += other.seconds_on_a_gpu;
  return *this;
}

Usage& Usage::operator+=(const Usage& other) {
  calls += other.calls;
  launches += other.launches;
  host_seconds += other.host_seconds;
  kernel_seconds += other.kernel_seconds;
  to_device += other.to_device;
  to_host += other.to_host;
  return *this;
}

std::vector<std::string> ProfileReport::table() const {
  std::vector lines{text("profile of {}: at most {} of device memory, in {} driver allocations",
                         time_text(seconds), size_text(peak_device_bytes), driver_allocations),
                    text("{}  where", columns)};
  for (const ProfileRow& row : std::span(rows).first(std::min(most_rows, rows.size()))) {
    lines.push_back(row_text(row.usage, text("{} ({})", row.place.full(), row.construct)));
  }
  if (rows.size() > most_rows)
    lines.push_back(text("and {} more lines, which --profile=FILE has", rows.size() - most_rows));
  lines.push_back(row_text(total, "in all"));
  if (memory.evictions + memory.bytes_fetched > 0) {
    lines.push_back(text("{}; at most {} lay in gaps", eviction_text(memory),
                         size_text(memory.peak_fragmented_bytes)));
  }
  add_range_table(ranges, lines);
  for (const Advice& one : advice) {
    const std::string saving =
        one.seconds > 0 ? text(" (up to {}, {:.0f}%{})", time_text(one.seconds), 100 * one.share,
                               has_kernels_on_cpu ? " without kernels" : "")
                        : "";
    lines.push_back(text("advice{}: {}: {}", saving, places_text(one.lines), one.text));
  }
  for (std::string& line : lines) line.insert(0, rank_prefix());
  return lines;
}

std::string ProfileReport::json(Json document) const {
  document.update({{"seconds", seconds},
                   {"totals", usage_json(total)},
                   {"kernels_on_cpu", has_kernels_on_cpu},
                   {"sites", Json::array()},
                   {"ranges", Json::array()},
                   {"advice", Json::array()}});
  document["totals"].update({{"driver_allocations", driver_allocations},
                             {"peak_device_bytes", peak_device_bytes},
                             {"peak_fragmented_bytes", memory.peak_fragmented_bytes},
                             {"evictions", memory.evictions},
                             {"bytes_needed", memory.bytes_needed},
                             {"bytes_fetched", memory.bytes_fetched},
                             {"bytes_written_back", memory.bytes_written_back}});
  for (const ProfileRow& row : rows) {
    Json& site = document["sites"].emplace_back(location_json(row.place.location));
    if (row.place.within) site["within"] = location_json(*row.place.within);
    site["construct"] = row.construct;
    site.update(usage_json(row.usage));
  }
  for (const RangeRow& range : ranges) {
    Json& entry = document["ranges"].emplace_back(Json{{"name", range.path.back()},
                                                       {"path", range.path},
                                                       {"count", range.count},
                                                       {"seconds", range.seconds}});
    entry.update(usage_json(range.usage));
  }
  for (const Advice& one : advice) {
    Json& entry = document["advice"].emplace_back(location_json(one.lines.front().location));
    entry.update({{"kind", one.kind},
                  {"variables", one.variables},
                  {"count", one.count},
                  {"bytes", one.bytes},
                  {"seconds", one.seconds},
                  {"share", one.share},
                  {"text", one.text}});
    for (const Advice::Line& line : one.lines) {
      entry["lines"]
          .emplace_back(location_json(line.location))
          .update({{"count", line.count}, {"bytes", line.bytes}});
    }
  }
  return json_text(document, 1) + '\n';
}

}  // namespace ferry
