#include "virtual-gpu/watch/signals.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace virtual_gpu::watch {
namespace {

std::uint64_t log_key(std::uint32_t block, unsigned warp) {
  return (std::uint64_t{block} * machine::warp_size) + warp;
}

}  // namespace

void Signals::announce(Channels channels, Channels relayed, Reach reach) {
  ++count_;
  for (; channels != 0; channels &= channels - 1) {
    Channel& channel = channels_[static_cast<std::size_t>(std::countr_zero(channels))];
    channel.latest[static_cast<std::size_t>(Reach::readers)] = count_;
    channel.latest[static_cast<std::size_t>(reach)] = count_;
    channel.relayed |= relayed;
  }
}

void Signals::publish(std::uint32_t block, unsigned warp, const Release& release) {
  constexpr std::size_t most_entries = 16;
  std::vector<Entry>& log = logs_[log_key(block, warp)];
  if (!log.empty()) {
    Release& last = log.back().release;
    const bool is_same = last.until == release.until &&
                         (last.channels == release.channels || last.lanes == release.lanes);
    // A full log counts a release as earlier than it was, which keeps it from growing with time.
    if (is_same || log.size() == most_entries) {
      last = {last.channels | release.channels, last.lanes | release.lanes,
              std::max(last.until, release.until)};
      return;
    }
  }
  log.push_back({release, count_});
}

Heard Signals::listen(Channels channels, Reach reach) const {
  Heard heard;
  for (; channels != 0; channels &= channels - 1) {
    const Channel& channel = channels_[static_cast<std::size_t>(std::countr_zero(channels))];
    const std::uint64_t latest = channel.latest[static_cast<std::size_t>(reach)];
    if (latest != 0) heard.join({(channels & -channels) | channel.relayed, latest});
  }
  return heard;
}

bool Signals::covers(const Heard& heard, std::uint32_t block, unsigned warp, unsigned lane,
                     Time time) const {
  const auto log = logs_.find(log_key(block, warp));
  return log != logs_.end() && std::ranges::any_of(log->second, [&](const Entry& entry) {
           const auto& [channels, lanes, until] = entry.release;
           return entry.count <= heard.horizon && (channels & heard.channels) != 0 &&
                  machine::has_lane(lanes, lane) && time < until;
         });
}

Locks Signals::lock_at(std::uint64_t address) {
  constexpr std::size_t bits = std::numeric_limits<Locks>::digits;
  auto bit =
      static_cast<std::size_t>(std::ranges::find(first_locks_, address) - first_locks_.begin());
  if (bit == bits) {
    bit = address / 4 % 13;
  } else if (bit == first_locks_.size()) {
    first_locks_.push_back(address);
  }
  return static_cast<Locks>(1U << bit);
}

}  // namespace virtual_gpu::watch
