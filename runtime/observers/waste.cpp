#include "runtime/observers/waste.hpp"

#include <utility>

namespace ferry {
namespace {

/// From this many mappings by one construct on, it is in a loop.
constexpr std::uint32_t loop_mappings = 3;

}  // namespace

WasteFinder::History& WasteFinder::history_of(HostRange range) {
  // A program that keeps copying new ranges must not make this grow for ever.
  if (ranges_.size() >= forget_at_) {
    std::erase_if(ranges_, [](const auto& entry) { return !entry.second.live; });
    std::erase_if(uploads_, [this](const auto& entry) { return !ranges_.contains(entry.first); });
    forget_at_ = std::max(forget_at_, 2 * ranges_.size());
  }
  return ranges_[{range.begin, range.size}];
}

void WasteFinder::note_mapped(const ProfileRow* row, const Transfer& data) {
  History& history = history_of(data.host);
  history.mapped_at = row;
  history.is_in_loop = ++history.mappings[row] >= loop_mappings;
  history.live = Finding{Waste::left_mapped, row, data.host, data.name, false};
}

void WasteFinder::note_unmapped(HostRange range) {
  history_of(range).live.reset();
  give_up_on_upload({range.begin, range.size});
}

void WasteFinder::blame(Finding copy, Waste waste) {
  copy.waste = waste;
  report_(copy);
}

/// Sections rarely nest deeply, so the few ranges that start last are enough to look at.
void WasteFinder::note_use(HostRange range) {
  auto entry = uploads_.lower_bound({range.end(), 0});
  for (int misses = 0; misses < 8 && entry != uploads_.begin();) {
    --entry;
    if (entry->second.copy.range.overlaps(range)) {
      entry = uploads_.erase(entry);
    } else {
      ++misses;
    }
  }
}

void WasteFinder::give_up_on_upload(Key range) {
  const auto upload = uploads_.extract(range);
  if (upload && upload.mapped().launches_before == launches_ && !exposed_)
    blame(upload.mapped().copy, Waste::unused_upload);
}

void WasteFinder::note_upload(const ProfileRow* row, const Transfer& data, std::uint64_t contents) {
  History& history = history_of(data.host);
  const Finding copy{Waste::left_mapped, row, data.host, data.name, true};
  const Key range{copy.range.begin, copy.range.size};
  give_up_on_upload(range);
  const bool is_same = std::exchange(history.contents, contents) == contents;
  const std::optional<Finding> download = std::exchange(history.download, std::nullopt);
  if (std::exchange(history.was_download, false) && is_same) {
    blame(copy, Waste::round_trip);
    if (download) blame(*download, Waste::round_trip);
  } else if (is_same) {
    blame(copy, Waste::unchanged_upload);
  } else if (history.is_in_loop && history.mapped_at == row) {
    blame(copy, Waste::mapped_in_a_loop);
  } else {
    uploads_.emplace(range, Upload{copy, launches_});
  }
}

void WasteFinder::note_download(const ProfileRow* row, const Transfer& data,
                                std::uint64_t contents) {
  History& history = history_of(data.host);
  const Finding copy{Waste::left_mapped, row, data.host, data.name, false};
  const std::optional<Finding> earlier = std::exchange(history.download, std::nullopt);
  // Only now is it clear that the earlier one was no round trip.
  if (earlier && history.is_in_loop && !history.live) blame(*earlier, Waste::mapped_in_a_loop);
  history.was_download = true;
  if (std::exchange(history.contents, contents) == contents)
    return blame(copy, Waste::unchanged_download);
  history.download = copy;
}

void WasteFinder::finish() {
  for (auto& [range, history] : ranges_) {
    give_up_on_upload(range);
    if (history.live) report_(*history.live);
  }
}

}  // namespace ferry
