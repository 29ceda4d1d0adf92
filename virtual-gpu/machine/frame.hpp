// One call of a function, by some lanes of a warp.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "virtual-gpu/machine/program.hpp"

namespace virtual_gpu::machine {

/// A GPU's limit for a thread.
constexpr std::uint64_t most_local_bytes = 512U << 10U;

struct Frame {
  const Routine* routine = nullptr;
  Frame* caller = nullptr;
  /// The call's place in the caller.
  std::uint32_t call_step = 0;
  std::uint32_t depth = 0;
  /// Those that have not returned yet.
  Mask lanes = 0;
  /// Its part of each lane's local memory: the same numbers in every lane, as GCC expects.
  std::uint64_t local_begin = 0;
  std::uint64_t local_end = 0;
  std::vector<Lanes> registers;
  std::vector<Mask> predicates;
};

/// The frames and local memory of one warp. Both are used again as they are.
class CallStack {
 public:
  /// Forgets the frames that are in use.
  void clear();
  /// Throws Trap if the stack overflows.
  Frame& push(const Routine& routine, Frame* caller, Mask lanes, std::uint64_t most_calls);
  /// The lanes have left the frame. It is gone once all have.
  void leave(Frame& frame, Mask lanes);
  /// Makes the frame's local memory reach that far. Throws Trap if the stack overflows.
  void extend(Frame& frame, std::uint64_t local_end, unsigned lane);

  /// Eight bytes of each lane lie side by side, so that a warp's accesses do too.
  [[nodiscard]] std::byte* local_byte(std::uint64_t offset, unsigned lane) {
    return reinterpret_cast<std::byte*>(&local_[offset / 8][lane]) + (offset % 8);
  }

 private:
  std::vector<std::unique_ptr<Frame>> frames_;
  std::vector<Frame*> unused_;
  std::vector<Lanes> local_;
};

}  // namespace virtual_gpu::machine
