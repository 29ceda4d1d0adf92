// Watches one block. It decides what each access is, and which lanes are threads of their own.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "virtual-gpu/machine/barriers.hpp"
#include "virtual-gpu/machine/monitor.hpp"
#include "virtual-gpu/watch/synchronizer.hpp"

namespace virtual_gpu::watch {

class BlockWatch final : public machine::BlockMonitor {
 public:
  BlockWatch(std::shared_ptr<LaunchWatch> launch, std::uint32_t block);

  void begin_slice() override { memory_.begin_slice(); }
  void end_slice() override { memory_.end_slice(); }
  void access(machine::Core& core, const ptx::Instruction& instruction, Mask lanes) override;
  void lanes_part(const machine::Core& core, const ptx::Instruction& branch) override;
  void lanes_meet(unsigned warp, const ptx::Instruction& instruction, Mask lanes) override;
  void arrive(unsigned warp, unsigned barrier) override;
  void leave_barrier(unsigned warp) override;

 private:
  struct WarpMode {
    /// In OpenACC: the other lanes wait for lane 0.
    bool is_single = false;
    /// In GCC's OpenMP: the last access was in a simd loop.
    bool is_in_simd = false;
    /// Its lanes have since pooled their sums or last values, and all store those alike.
    bool has_pooled = false;
    unsigned barrier = 0;
  };

  /// It also sets `facts_`.
  std::uint32_t step_of(const machine::Core& core, const ptx::Instruction& instruction);
  [[nodiscard]] std::uint32_t programs_place(const machine::Frame& frame, std::uint32_t step) const;
  bool is_whole_warp(const machine::Core& core, const ptx::Instruction& instruction, Mask lanes);
  void watch(machine::Core& core, const ptx::Instruction& instruction, std::uint32_t step,
             Mask lanes);
  /// A second copy of all that is not kept out of line, as for the machine's own handlers.
  [[gnu::target("avx2,fma,bmi,bmi2,popcnt"), gnu::flatten]] void watch_with_wide_vectors(
      machine::Core& core, const ptx::Instruction& instruction, std::uint32_t step, Mask lanes);
  void watch(const Operation& operation);
  /// Returns the threads that have read a signal.
  Mask record(const Operation& operation, Mask threads, bool compares_values);

  std::shared_ptr<LaunchWatch> launch_;
  std::vector<WarpMode> modes_;
  BlockClocks clocks_;
  BlockMemory memory_;
  Synchronizer synchronizer_;
  /// By their numbers, as far as those have been used.
  std::vector<Clock> barriers_;
  const machine::Routine* routine_ = nullptr;
  const RoutineFacts* facts_ = nullptr;
  machine::Lanes addresses_{};
};

}  // namespace virtual_gpu::watch
