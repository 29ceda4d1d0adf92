#include "runtime/device/memory/memory_budget.hpp"

#include <algorithm>
#include <bit>

#include "mapping/block.hpp"
#include "runtime/base/error.hpp"

namespace ferry {
namespace {

/// The rest is for the driver's own needs, and for libraries such as cuBLAS.
constexpr Amount usual_limit_when_evicting{.share = 0.9};
/// Each resident slab is an entry in the system's tables. There are less than twice this many.
constexpr std::uint64_t usual_resident_slabs = 8192;

std::size_t page_bytes_for(const Backend& backend, std::uint64_t limit) {
  if (!backend.abilities().pages) {
    throw Error(
        "FERRY_OVERSUBSCRIBE is on, but the plugin of {} cannot keep addresses without memory",
        backend.label());
  }
  const std::size_t bytes = backend.memory().page_bytes();
  // Tiles are mostly powers of two, and would leave a part of any other page unused.
  return align_up(std::bit_floor(std::max<std::uint64_t>(limit / usual_resident_slabs, 1)),
                  align_up(std::max<std::size_t>(bytes, 1), 2 * block_alignment));
}

}  // namespace

MemoryBudget MemoryBudget::of(const Backend& backend, const Settings& settings) {
  const auto bytes_of = [&](Amount amount) {
    return amount.of(amount.share > 0 ? backend.memory().free_bytes(backend.info().memory_bytes)
                                      : 0);
  };
  MemoryBudget budget;
  if (settings.memory_limit || settings.oversubscribe) {
    budget.limit =
        std::min(budget.limit, bytes_of(settings.memory_limit.value_or(usual_limit_when_evicting)));
  }
  if (settings.oversubscribe) {
    budget.limit = std::min(budget.limit, backend.info().memory_bytes);
    budget.page_bytes = page_bytes_for(backend, budget.limit);
  }
  if (settings.memory_reserve)
    budget.reserve = bytes_of(*settings.memory_reserve) / block_alignment * block_alignment;
  if (budget.reserve > budget.limit) {
    throw Error("FERRY_MEMORY_RESERVE asks for {} on {}, but FERRY_MEMORY_LIMIT allows {}",
                size_text(budget.reserve), backend.label(), size_text(budget.limit));
  }
  return budget;
}

}  // namespace ferry
