// What an instruction sees while it runs. A host thread makes a Core for each slice of a block.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "virtual-gpu/machine/frame.hpp"
#include "virtual-gpu/machine/launch.hpp"
#include "virtual-gpu/machine/memory/region_cache.hpp"
#include "virtual-gpu/machine/spin_watch.hpp"

namespace virtual_gpu::machine {

/// What a warp's threads have, apart from their places in the code.
struct WarpState {
  std::array<Lanes, 3> thread_index{};
  unsigned index = 0;
  CallStack stack;
  SpinWatch spin;
  /// The lowest address of the warp's part of GCC's soft stacks, and its size; or zeros.
  std::uint64_t soft_stack_limit = 0;
  std::uint64_t soft_stack_bytes = 0;
};

struct Core {
  Core(const Launch& its_launch, std::uint64_t its_block, std::span<std::byte> its_shared)
      : launch(its_launch),
        block_number(its_block),
        block_index(point_in(its_launch.grid, its_block)),
        shared(its_shared),
        regions(*its_launch.memory, its_launch.devices),
        banks{nullptr, its_launch.program->constants()} {}

  void enter(Frame& its_frame) {
    frame = &its_frame;
    banks[0] = registers = its_frame.registers.data();
    predicates = its_frame.predicates.data();
  }

  [[nodiscard]] const Lanes& value(ptx::Operand operand) const {
    return banks[operand.is_constant() ? 1 : 0][operand.index()];
  }
  [[nodiscard]] Lanes& result(ptx::Operand operand) const { return registers[operand.index()]; }
  [[nodiscard]] Mask predicate(ptx::Operand operand) const {
    return predicates[operand.index()] ^ (operand.is_negated() ? all_lanes : 0);
  }
  void set_predicate(ptx::Operand operand, Mask lanes, Mask holds) const {
    Mask& stored = predicates[operand.index()];
    stored = (stored & ~lanes) | ((operand.is_negated() ? ~holds : holds) & lanes);
  }

  /// Lets the block's other warps run.
  void end_turn() { steps_left = 0; }

  const Launch& launch;
  std::uint64_t block_number;
  Extent block_index;
  std::span<std::byte> shared;
  RegionCache regions;
  /// What the block has printed during this slice.
  std::string output;

  BlockMonitor* monitor = nullptr;
  WarpState* warp = nullptr;
  std::int64_t steps_left = 0;
  /// See level_start.hpp. A store that is put off ends the turn, and is tried again in the next.
  bool must_put_off_shared_stores = false;
  bool has_put_off_store = false;

  Frame* frame = nullptr;
  Lanes* registers = nullptr;
  Mask* predicates = nullptr;
  std::array<const Lanes*, 2> banks;
};

}  // namespace virtual_gpu::machine
