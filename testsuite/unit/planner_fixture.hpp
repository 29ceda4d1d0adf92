// A planner over imaginary device memory.
#pragma once

#include <cstddef>
#include <limits>
#include <list>

#include "mapping/planner.hpp"

namespace ferry::test {

/// Never hands an address out twice, so that a stale one is recognised.
class FreshBlocks final : public BlockSource {
 public:
  Block* take(std::size_t bytes) override {
    if (allowance == 0) return nullptr;
    --allowance;
    Block& block = live.emplace_back(Block{next_, align_up(bytes, block_alignment)});
    next_ = next_ + block.size + block_alignment;
    return &block;
  }

  void put_back(Block& block) override {
    live.remove_if([&](const Block& other) { return &other == &block; });
  }

  std::list<Block> live;
  /// How many more blocks it gives.
  std::size_t allowance = std::numeric_limits<std::size_t>::max();

 private:
  DeviceAddress next_{0xd000'0000'0000};
};

struct PlannerFixture {
  Planner::Outcome enter(Construct& construct, Scope scope = Scope::data) {
    return planner.enter(construct, scope, blocks, next_ticket(), plan);
  }

  Planner::Outcome exit(const Construct& construct, Scope scope = Scope::data) {
    const Planner::Outcome outcome = planner.exit(construct, scope, next_ticket(), plan);
    for (Block* block : plan.releases) blocks.put_back(*block);
    return outcome;
  }

  Planner::Outcome update(const Construct& construct) {
    return planner.update(construct, next_ticket(), plan);
  }

  Ticket next_ticket() { return {queue, ++sequence}; }

  PresentTable table;
  Planner planner{table};
  FreshBlocks blocks;
  Plan plan;
  QueueId queue = 0;
  std::uint64_t sequence = 0;
};

}  // namespace ferry::test
