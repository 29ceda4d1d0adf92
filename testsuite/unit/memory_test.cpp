#include <algorithm>
#include <catch2/catch.hpp>
#include <map>
#include <set>

#include "runtime/device/queues/pending_downloads.hpp"
#include "runtime/memory/arena.hpp"
#include "testsuite/unit/random.hpp"

namespace ferry::test {
namespace {

constexpr std::size_t largest_small = 4096;
constexpr DeviceRange whole_slab{DeviceAddress{0x100000}, 0x10000};

TEST_CASE("a zone's blocks never overlap, and it is whole again when all are free", "[property]") {
  const int seed = GENERATE(range(1, 11));
  CAPTURE(seed);
  Random random(seed);
  Zone zone(largest_small);
  zone.add_slab(whole_slab, 1);
  std::vector<Block*> live;

  for (int step = 0; step < 2000; ++step) {
    const std::size_t bytes = 1 + random.below(largest_small);
    if (!live.empty() && random.one_in(3)) {
      std::swap(live[random.below(live.size())], live.back());
      zone.free(*live.back());
      live.pop_back();
      continue;
    }
    std::ranges::sort(live, {}, &Block::address);
    DeviceAddress end = whole_slab.begin;
    std::size_t widest_gap = 0;
    for (const Block* block : live) {
      if (block->address < end) FAIL("two blocks overlap");
      widest_gap = std::max(widest_gap, block->address - end);
      end = block->address + block->size;
    }
    REQUIRE(end <= whole_slab.end());
    Block* block = zone.allocate(bytes);
    REQUIRE((block != nullptr) == (std::max(widest_gap, whole_slab.end() - end) >= bytes));
    if (block == nullptr) continue;
    REQUIRE((block->size >= bytes && bits(block->address) % block_alignment == 0));
    live.push_back(block);
  }
  for (Block* block : live) zone.free(*block);
  CHECK(zone.used_bytes() == 0);
  CHECK(zone.remove_idle_slabs(0) == std::vector{whole_slab});
}

TEST_CASE("a crumb does not pin a large idle slab") {
  Zone zone(largest_small);
  zone.add_slab(whole_slab, whole_slab.size);
  CHECK(zone.allocate(8, Fit::half) == nullptr);
  CHECK(zone.allocate(whole_slab.size / 4, Fit::half) == nullptr);
  CHECK(zone.allocate(whole_slab.size / 2, Fit::exact) == nullptr);
  CHECK(zone.allocate(whole_slab.size / 2, Fit::half) != nullptr);
  CHECK(zone.remove_idle_slabs(0).empty());
}

TEST_CASE("a released block is reused at once by its queue, and by others when that is done") {
  Arena arena(largest_small);
  arena.zone().add_slab(whole_slab, whole_slab.size);
  Block* block = arena.allocate_in_order(whole_slab.size, 1);
  arena.release_in_order(*block, {1, 5});
  CHECK(arena.allocate_in_order(whole_slab.size, 0) == nullptr);
  REQUIRE(arena.allocate_in_order(whole_slab.size, 1) == block);

  arena.release_in_order(*block, {1, 6});
  arena.retire({1, 5});
  arena.retire({0, 9});
  CHECK(arena.allocate_in_order(whole_slab.size, 0) == nullptr);
  arena.retire({1, 6});
  CHECK(arena.allocate_in_order(whole_slab.size, 0) != nullptr);
}

TEST_CASE("a block that any queue could reach waits for all of them") {
  Arena arena(largest_small);
  arena.zone().add_slab(whole_slab, whole_slab.size);
  arena.release_behind_all(*arena.allocate_in_order(whole_slab.size, 1), 5);
  arena.retire({1, 5});
  arena.retire_all_before(5);
  CHECK(arena.allocate_in_order(whole_slab.size, 1) == nullptr);
  arena.retire_all_before(6);
  CHECK(arena.allocate_in_order(whole_slab.size, 1) != nullptr);
}

TEST_CASE("each byte belongs to the last download that was planned for it", "[property]") {
  Random random(GENERATE(range(1, 6)));
  PendingDownloads downloads;
  std::map<HostAddress, std::uint64_t> model;
  for (std::uint64_t sequence = 1; sequence <= 500; ++sequence) {
    const HostRange range{1 + random.below(100), 1 + random.below(20)};
    downloads.add({range, {0, sequence}});
    for (HostAddress byte = range.begin; byte < range.end(); ++byte) model[byte] = sequence;
    if (random.one_in(10)) {
      downloads.erase_if([](Ticket ticket) { return ticket.sequence % 2 == 0; });
      std::erase_if(model, [](const auto& byte) { return byte.second % 2 == 0; });
    }

    const HostRange asked{1 + random.below(100), 1 + random.below(20)};
    std::set<std::uint64_t> found;
    std::set<std::uint64_t> expected;
    downloads.for_each_in(asked, [&](const auto& claim) { found.insert(claim.ticket.sequence); });
    for (const auto& [byte, last] : model) {
      if (asked.contains(byte)) expected.insert(last);
    }
    REQUIRE(found == expected);
  }
}

}  // namespace
}  // namespace ferry::test
