// The blocks of one launch. Host threads take a block, run a slice of it, and give it back.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <random>
#include <vector>

#include "virtual-gpu/machine/block.hpp"
#include "virtual-gpu/machine/launch.hpp"

namespace virtual_gpu::machine {

/// Blocks that have finished, whose registers the next launch need not allocate again.
using SpareBlocks = std::vector<std::unique_ptr<Block>>;

/// Not safe to use from two threads at once, though its blocks may run meanwhile.
///
/// Blocks start in order, and a block that is slow to finish lets later ones start beside it, as
/// many as a GPU would hold. So blocks may wait for one another exactly where they could on a GPU.
class Grid {
 public:
  /// With a seed, that decides the order in which blocks and warps run.
  Grid(Launch launch, unsigned host_threads, std::optional<std::uint64_t> seed);

  [[nodiscard]] const Launch& launch() const { return launch_; }
  [[nodiscard]] bool has_work() const { return !paused_.empty() || may_start_block(); }
  [[nodiscard]] bool is_finished() const { return running_ == 0 && !has_work(); }

  /// Only if it has work.
  std::unique_ptr<Block> take(SpareBlocks& spares);
  void give_back(std::unique_ptr<Block> block, bool is_finished, SpareBlocks& spares);
  /// No more of it runs.
  void cancel();

 private:
  [[nodiscard]] bool may_start_block() const {
    return next_block_ < volume(launch_.grid) && paused_.size() + running_ < most_resident_;
  }

  Launch launch_;
  std::size_t most_resident_;
  std::optional<std::mt19937_64> random_;
  std::uint64_t next_block_ = 0;
  std::deque<std::unique_ptr<Block>> paused_;
  std::size_t running_ = 0;
  bool is_cancelled_ = false;
};

}  // namespace virtual_gpu::machine
