// What lanes hand one another in a shuffle or a vote. They may come to it at different times, and
// even from different instructions, so each first offers its value and later takes its result.
#pragma once

#include "virtual-gpu/machine/core.hpp"

namespace virtual_gpu::machine {

class Exchange {
 public:
  /// The lanes that the instruction waits for.
  static Mask members(const Core& core, const ptx::Instruction& instruction, Mask lanes);

  void offer(const Core& core, const ptx::Instruction& instruction, Mask lanes);
  /// `present` have made their offers. `absent` should have, and are stuck elsewhere: it throws
  /// Trap if the result depends on them.
  void take(Core& core, const ptx::Instruction& instruction, Mask lanes, Mask present,
            Mask absent) const;

 private:
  void shuffle(Core& core, const ptx::Instruction& instruction, Mask lanes, Mask absent) const;
  void vote(Core& core, const ptx::Instruction& instruction, Mask lanes, Mask present) const;

  Lanes values_{};
  Mask votes_ = 0;
};

}  // namespace virtual_gpu::machine
