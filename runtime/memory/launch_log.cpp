#include "runtime/memory/launch_log.hpp"

#include <algorithm>
#include <utility>

namespace ferry {
namespace {

/// Starting afresh costs one cycle without a prediction.
constexpr std::size_t most_launches = std::size_t{1} << 17U;
constexpr std::size_t most_entries = std::size_t{1} << 22U;

std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash + value + 1) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 29U);
}

}  // namespace

void LaunchLog::add(std::span<const Reached> reach) {
  std::uint64_t hash = 0;
  for (const Reached& reached : reach) {
    if (reached.lasting) hash = mix(hash, reached.slab);
  }
  if (hash == 0 || hash == latest_hash_) return;
  if (count() >= most_launches || slabs_.size() >= most_entries) *this = {};

  const std::uint64_t pair = mix(mix(0, std::exchange(latest_hash_, hash)), hash);
  const auto [entry, is_new] = by_pair_.try_emplace(pair, count());
  repeats_ = is_new ? std::nullopt : std::optional(std::exchange(entry->second, count()));
  for (const Reached& reached : reach) {
    if (!reached.lasting) continue;
    if (reached.slab >= by_slab_.size()) by_slab_.resize(reached.slab + std::size_t{1});
    std::vector<std::uint32_t>& launches = by_slab_[reached.slab];
    if (!launches.empty() && launches.back() == count()) continue;
    launches.push_back(static_cast<std::uint32_t>(count()));
    slabs_.push_back(reached.slab);
  }
  starts_.push_back(slabs_.size());
}

std::span<const SlabId> LaunchLog::expected(std::size_t ahead) const {
  const std::size_t launch = count() - 1 - period() + ahead;
  return std::span(slabs_).subspan(starts_[launch], starts_[launch + 1] - starts_[launch]);
}

std::size_t LaunchLog::expected_in(SlabId slab) const {
  if (!repeats_ || slab >= by_slab_.size()) return 0;
  const auto next = std::ranges::upper_bound(by_slab_[slab], *repeats_);
  return next == by_slab_[slab].end() ? 0 : *next - *repeats_;
}

}  // namespace ferry
