// What follows a kernel's accesses, and all that orders its threads. An unmonitored program pays
// nothing at an access, since only a monitored one has handlers that come here.
#pragma once

#include <cstdint>
#include <memory>

#include "virtual-gpu/machine/lanes.hpp"
#include "virtual-gpu/ptx/instruction.hpp"

namespace virtual_gpu::machine {

struct Core;

/// For one block, so one host thread uses it at a time.
class BlockMonitor {
 public:
  BlockMonitor() = default;
  BlockMonitor(const BlockMonitor&) = delete;
  BlockMonitor& operator=(const BlockMonitor&) = delete;
  virtual ~BlockMonitor() = default;

  virtual void begin_slice() = 0;
  virtual void end_slice() = 0;

  /// Carries out a load, a store or an atomic.
  virtual void access(Core& core, const ptx::Instruction& instruction, Mask lanes) = 0;
  /// Some of the running lanes take the branch, and some do not.
  virtual void lanes_part(const Core& core, const ptx::Instruction& branch) = 0;
  /// At a shuffle, a vote or a warp's barrier. `all_lanes` stands for all that are alive.
  virtual void lanes_meet(unsigned warp, const ptx::Instruction& instruction, Mask lanes) = 0;
  virtual void arrive(unsigned warp, unsigned barrier) = 0;
  /// Not for a warp that has only arrived, without waiting.
  virtual void leave_barrier(unsigned warp) = 0;
};

/// For one launch. Safe to use from any thread.
class Monitor {
 public:
  Monitor() = default;
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  virtual ~Monitor() = default;

  virtual std::unique_ptr<BlockMonitor> begin_block(std::uint64_t number) = 0;
};

}  // namespace virtual_gpu::machine
