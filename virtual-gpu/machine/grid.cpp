#include "virtual-gpu/machine/grid.hpp"

#include <algorithm>
#include <utility>

namespace virtual_gpu::machine {
namespace {

std::size_t blocks_that_fit(const Launch& launch) {
  constexpr std::size_t most_blocks = 32;
  constexpr std::size_t most_threads = 2048;
  return launch.multiprocessors * std::min(most_blocks, most_threads / volume(launch.block));
}

}  // namespace

Grid::Grid(Launch launch, unsigned host_threads, std::optional<std::uint64_t> seed)
    : launch_(std::move(launch)),
      most_resident_(std::max<std::size_t>(blocks_that_fit(launch_), host_threads)) {
  if (seed) random_.emplace(*seed);
}

std::unique_ptr<Block> Grid::take(SpareBlocks& spares) {
  const bool starts_block =
      may_start_block() && (paused_.empty() || !random_ || (*random_)() % 2 == 0);
  ++running_;
  std::unique_ptr<Block> block;
  if (!starts_block) {
    if (random_) std::swap(paused_.front(), paused_[(*random_)() % paused_.size()]);
    block = std::move(paused_.front());
    paused_.pop_front();
    return block;
  }
  if (spares.empty()) spares.push_back(std::make_unique<Block>());
  block = std::move(spares.back());
  spares.pop_back();
  block->assign(next_block_++, random_ ? std::optional((*random_)()) : std::nullopt);
  return block;
}

void Grid::give_back(std::unique_ptr<Block> block, bool is_finished, SpareBlocks& spares) {
  constexpr std::size_t most_spares = 128;
  --running_;
  if (!is_finished && !is_cancelled_) {
    paused_.push_back(std::move(block));
  } else if (spares.size() < most_spares) {
    spares.push_back(std::move(block));
  }
}

void Grid::cancel() {
  is_cancelled_ = true;
  next_block_ = volume(launch_.grid);
  paused_.clear();
}

}  // namespace virtual_gpu::machine
