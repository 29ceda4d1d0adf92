// Runs 32 threads, one instruction at a time for all the lanes that are at it.
#pragma once

#include <cstdint>

#include "virtual-gpu/machine/barriers.hpp"
#include "virtual-gpu/machine/core.hpp"
#include "virtual-gpu/machine/exchange.hpp"
#include "virtual-gpu/machine/fault.hpp"
#include "virtual-gpu/machine/strands.hpp"

namespace virtual_gpu::machine {

/// `start`, `run` and `arrival` throw Fault.
class Warp {
 public:
  enum class Pause : std::uint8_t { turn_over, at_barrier, finished };

  void start(Core& core, unsigned index);
  /// Until it cannot go on, or the core has no steps left.
  Pause run(Core& core);

  /// These three are for a warp that is at a barrier.
  Arrival arrival(Core& core);
  void leave_barrier(Core& core, Tally tally);
  [[nodiscard]] Fault fault_at_barrier(const Core& core, const std::string& deed) const;

 private:
  Strand* next_strand(Core& core, Mask favoured);
  void advance(Core& core, Strand& strand);
  void control(Core& core, Strand& strand);
  void call(Core& core, Strand& strand);
  void leave(Core& core, Strand& strand);
  void exit(Strand& strand);
  void meet(Core& core, Strand& strand);
  /// Lets those strands go on whose fellows have all come.
  void complete_meetings(Core& core);
  /// False if no strand waits for lanes.
  bool give_up_earliest_meeting(Core& core);
  void finish_meeting(Core& core, Strand& strand, Mask present);
  [[nodiscard]] Mask lanes_waiting_in(ptx::Opcode opcode) const;

  WarpState state_;
  Exchange exchange_;
  Strands strands_;
  Mask live_ = 0;
  Mask meeting_ = 0;
};

}  // namespace virtual_gpu::machine
