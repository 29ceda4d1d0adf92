// One block of threads, whose warps take turns. It can be started again, for any launch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "virtual-gpu/machine/barriers.hpp"
#include "virtual-gpu/machine/level_start.hpp"
#include "virtual-gpu/machine/warp.hpp"

namespace virtual_gpu::machine {

class Block {
 public:
  struct Outcome {
    bool is_finished = false;
    std::optional<Fault> fault{};
    std::string output{};
  };

  /// With a seed, that decides which warp runs and for how long.
  void assign(std::uint64_t number, std::optional<std::uint64_t> seed);
  /// Runs it for a slice of some milliseconds at most, on the calling thread.
  Outcome run(const Launch& launch);

 private:
  void start(Core& core);
  void run_slice(Core& core);
  unsigned choose_warp();
  void run_turn(Core& core, unsigned index);
  std::int64_t steps_up_to(std::int64_t most);

  std::uint64_t number_ = 0;
  bool has_started_ = false;
  std::optional<std::minstd_rand> random_;
  std::deque<Warp> warps_;
  std::vector<std::byte> shared_;
  std::unique_ptr<BlockMonitor> monitor_;
  Barriers barriers_;
  LevelStart level_start_;
  Mask live_ = 0;
  Mask runnable_ = 0;
  unsigned last_warp_ = 0;
};

}  // namespace virtual_gpu::machine
