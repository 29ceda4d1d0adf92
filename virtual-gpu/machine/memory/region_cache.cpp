#include "virtual-gpu/machine/memory/region_cache.hpp"

#include <utility>

namespace virtual_gpu::machine {
namespace {

Span span_of(const Region& region) {
  return {region.begin, region.reachable_bytes(), reinterpret_cast<std::byte*>(region.begin)};
}

}  // namespace

Span RegionCache::find(std::uint64_t address) {
  for (const auto& region : held_) {
    if (address - region->begin < region->reachable_bytes()) return span_of(*region);
  }
  std::shared_ptr<const Region> region = memory_.at_or_below(address);
  if (!region || (region->devices & devices_) == 0 || !span_of(*region).holds(address, 1))
    return {};
  constexpr std::size_t most_held = 48;
  if (held_.size() == most_held) forget();
  return span_of(*held_.emplace_back(std::move(region)));
}

void RegionCache::forget() {
  hints_ = {};
  held_.clear();
}

}  // namespace virtual_gpu::machine
