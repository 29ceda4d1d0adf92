// Where one function's values come from and go to. PTX does not say what an access is for: this
// tells a sum from a signal, and an atomic update from a lock.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "virtual-gpu/machine/program.hpp"

namespace virtual_gpu::watch {

class DataFlow {
 public:
  explicit DataFlow(const machine::Routine& routine);

  /// What becomes of the value that a load or an atomic gives.
  struct Fate {
    /// It may decide what the thread does. If not, it at most goes back, changed, to where it was.
    bool is_consumed = false;
    /// A compare-and-swap at the same address expects it.
    bool feeds_swap = false;
  };
  [[nodiscard]] Fate fate_of(std::uint32_t step) const;

  /// The instruction that computes an operand, past any moves; null if that is not known.
  [[nodiscard]] const ptx::Instruction* origin_of(std::uint32_t step, unsigned operand) const;
  /// Whether a store's value is kept in a register that a load has started, as a sum's may be.
  [[nodiscard]] bool accumulates(std::uint32_t step) const;
  /// How many operands may get the instruction's result.
  [[nodiscard]] std::size_t count_uses(std::uint32_t step) const { return uses_of(step).size(); }
  /// Equal for accesses whose addresses are computed alike.
  [[nodiscard]] std::uint64_t address_key(std::uint32_t step) const;

 private:
  struct Use {
    std::uint32_t step;
    unsigned operand;
  };
  /// Stands for a call's argument or the function's result.
  static constexpr unsigned passed_on = 6;

  [[nodiscard]] const ptx::Instruction& at(std::uint32_t step) const {
    return routine_.steps[step].instruction;
  }
  void note_use(Use use, ptx::Operand value);
  [[nodiscard]] std::vector<Use> uses_of(std::uint32_t step) const;
  /// The last one earlier in the same basic block.
  [[nodiscard]] std::optional<std::uint32_t> near_definition(std::uint32_t step,
                                                             ptx::Operand value) const;
  [[nodiscard]] std::uint64_t key_of(std::uint32_t step, ptx::Operand value) const;
  [[nodiscard]] bool ends_swap_loop(std::uint32_t step,
                                    const std::vector<std::uint32_t>& reached) const;

  const machine::Routine& routine_;
  // By step.
  std::vector<std::uint32_t> block_starts_;
  std::vector<std::vector<Use>> near_uses_;
  std::vector<std::uint64_t> keys_;
  // By register.
  std::vector<std::vector<std::uint32_t>> definitions_;
  /// Those that any of its definitions may reach.
  std::vector<std::vector<Use>> far_uses_;
};

}  // namespace virtual_gpu::watch
