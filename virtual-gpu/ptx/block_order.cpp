#include "virtual-gpu/ptx/block_order.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <utility>

namespace virtual_gpu::ptx {
namespace {

constexpr std::size_t no_block = std::numeric_limits<std::size_t>::max();

struct BasicBlock {
  /// Its instructions, without a final branch that is always taken.
  std::size_t begin = 0;
  std::size_t end = 0;
  /// Where its final, guarded branch goes, and where it goes otherwise.
  std::array<std::size_t, 2> successors{no_block, no_block};
  /// The head of the loop that this block ends, if it was added for that.
  std::size_t repeats = no_block;
};

bool ends_thread_or_call(Opcode opcode) {
  return opcode == Opcode::leave || opcode == Opcode::exit || opcode == Opcode::trap;
}

std::vector<BasicBlock> split_into_blocks(const std::vector<Instruction>& code) {
  std::vector<std::size_t> block_at(code.size() + 1, no_block);
  block_at.front() = 0;
  for (std::size_t index = 0; index < code.size(); ++index) {
    const Opcode opcode = code[index].opcode;
    if (opcode == Opcode::branch) block_at[code[index].immediate] = 0;
    if (opcode == Opcode::branch || ends_thread_or_call(opcode)) block_at[index + 1] = 0;
  }
  std::vector<BasicBlock> blocks;
  for (std::size_t index = 0; index < code.size(); ++index) {
    if (block_at[index] != no_block) {
      block_at[index] = blocks.size();
      blocks.push_back({.begin = index});
    }
    blocks.back().end = index + 1;
  }
  for (BasicBlock& block : blocks) {
    const Instruction& last = code[block.end - 1];
    const bool is_branch = last.opcode == Opcode::branch;
    if (is_branch && last.guard == always) {
      block.successors[1] = block_at[last.immediate];
      --block.end;
    } else if (last.guard != always || !ends_thread_or_call(last.opcode)) {
      block.successors = {is_branch ? block_at[last.immediate] : no_block, block_at[block.end]};
    }
  }
  return blocks;
}

/// Sorts the strongly connected components topologically, and then does the same inside each loop,
/// with the branches to its head turned into branches to a new last block.
class BlockSorter {
 public:
  explicit BlockSorter(std::vector<BasicBlock>& blocks) : blocks_(blocks), marks_(blocks.size()) {}

  std::vector<std::size_t> sort() {
    std::vector<std::size_t> order;
    push_components(0);
    while (!pending_.empty()) {
      const std::vector<std::size_t> component = std::move(pending_.back());
      pending_.pop_back();
      const std::size_t head = component.front();
      if (component.size() == 1) {
        order.push_back(head);
        continue;
      }
      const std::size_t latch = blocks_.size();
      blocks_.push_back({.repeats = head});
      marks_.push_back({.state = State::placed});
      for (const std::size_t block : component) {
        std::ranges::replace(blocks_[block].successors, head, latch);
        marks_[block].state = State::unvisited;
      }
      pending_.push_back({latch});
      push_components(head);
    }
    return order;
  }

 private:
  enum class State : std::uint8_t { unvisited, on_stack, placed };
  struct Mark {
    State state = State::unvisited;
    /// Its position on the stack, and the lowest one that it can reach.
    std::size_t position = 0;
    std::size_t lowest = 0;
    std::size_t next_successor = 0;
  };

  /// Tarjan's algorithm, over the unvisited blocks. It finds the last component first.
  void push_components(std::size_t root) {
    std::vector<std::size_t> stack;
    std::vector<std::size_t> path;
    const auto visit = [&](std::size_t block) {
      marks_[block] = {State::on_stack, stack.size(), stack.size()};
      stack.push_back(block);
      path.push_back(block);
    };
    visit(root);
    while (!path.empty()) {
      const std::size_t block = path.back();
      Mark& mark = marks_[block];
      if (mark.next_successor == 2) {
        path.pop_back();
        if (mark.lowest < mark.position) continue;
        pending_.emplace_back(stack.begin() + static_cast<std::ptrdiff_t>(mark.position),
                              stack.end());
        for (const std::size_t member : pending_.back()) marks_[member].state = State::placed;
        stack.resize(mark.position);
        continue;
      }
      const std::size_t successor = blocks_[block].successors.at(mark.next_successor);
      if (successor != no_block && marks_[successor].state == State::unvisited) {
        visit(successor);
        continue;
      }
      if (successor != no_block && marks_[successor].state == State::on_stack) {
        mark.lowest = std::min(mark.lowest, marks_[successor].lowest);
      }
      ++mark.next_successor;
    }
  }

  std::vector<BasicBlock>& blocks_;
  std::vector<Mark> marks_;
  /// The components that are still to be placed, the next one last.
  std::vector<std::vector<std::size_t>> pending_;
};

}  // namespace

void order_blocks(std::vector<Instruction>& instructions) {
  std::vector<BasicBlock> blocks = split_into_blocks(instructions);
  const std::vector<std::size_t> order = BlockSorter(blocks).sort();

  std::vector<Instruction> ordered;
  ordered.reserve(instructions.size() + (order.size() / 2));
  std::vector<std::size_t> starts(blocks.size());
  for (std::size_t position = 0; position < order.size(); ++position) {
    const BasicBlock& block = blocks[order[position]];
    starts[order[position]] = ordered.size();
    ordered.insert(ordered.end(), instructions.begin() + static_cast<std::ptrdiff_t>(block.begin),
                   instructions.begin() + static_cast<std::ptrdiff_t>(block.end));
    const auto [taken, otherwise] = block.successors;
    if (taken != no_block) ordered.back().immediate = taken;
    const std::size_t next = block.repeats == no_block ? otherwise : block.repeats;
    if (next != no_block && (position + 1 == order.size() || order[position + 1] != next)) {
      ordered.push_back({.opcode = Opcode::branch, .immediate = next});
    }
  }
  for (Instruction& instruction : ordered) {
    if (instruction.opcode == Opcode::branch) instruction.immediate = starts[instruction.immediate];
  }
  instructions = std::move(ordered);
}

}  // namespace virtual_gpu::ptx
