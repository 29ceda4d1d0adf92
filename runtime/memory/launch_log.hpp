// Predicts which memory the next launches need. Time-stepping codes repeat themselves: if the last
// two launches have come in that order before, what followed them then will follow again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "mapping/block.hpp"

namespace ferry {

class LaunchLog {
 public:
  /// A launch that reaches the same as the one before it is not counted.
  void add(std::span<const Reached> reach);

  /// How many launches make the cycle; 0 if the latest is not part of one.
  [[nodiscard]] std::size_t period() const { return repeats_ ? count() - 1 - *repeats_ : 0; }
  /// What the launch that is `ahead` from now should need; from 1 to the period.
  [[nodiscard]] std::span<const SlabId> expected(std::size_t ahead) const;
  /// How many launches from now the slab should next be needed; 0 if the cycle does not use it.
  [[nodiscard]] std::size_t expected_in(SlabId slab) const;

 private:
  [[nodiscard]] std::size_t count() const { return starts_.size() - 1; }

  std::vector<SlabId> slabs_;
  /// By launch, and one more: where its slabs start.
  std::vector<std::size_t> starts_{0};
  /// By slab: the launches that have reached it.
  std::vector<std::vector<std::uint32_t>> by_slab_;
  /// By a hash of two launches: the second, when they last came.
  std::unordered_map<std::uint64_t, std::size_t> by_pair_;
  std::uint64_t latest_hash_ = 0;
  std::optional<std::size_t> repeats_;
};

}  // namespace ferry
