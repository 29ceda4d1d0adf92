#include <algorithm>
#include <catch2/catch.hpp>
#include <map>
#include <set>

#include "runtime/device/queues/pending_downloads.hpp"
#include "runtime/memory/arena.hpp"
#include "runtime/memory/write_buffer.hpp"
#include "testsuite/unit/property.hpp"

namespace ferry::test {
namespace {

constexpr std::size_t largest_small = 4096;
constexpr DeviceRange whole_slab{DeviceAddress{0x100000}, 0x10000};

struct ZoneStep {
  bool frees;
  std::size_t block;
  std::size_t bytes;

  static ZoneStep choose(Choices& choices) {
    return {.frees = choices.one_in("frees", 3),
            .block = choices.below("block", 1000),
            .bytes = 1 + choices.below("bytes", largest_small)};
  }
};

std::size_t widest_gap_between(std::vector<Block*>& live) {
  std::ranges::sort(live, {}, &Block::address);
  DeviceAddress end = whole_slab.begin;
  std::size_t widest = 0;
  for (const Block* block : live) {
    if (block->address < end) RC_FAIL("two blocks overlap");
    widest = std::max(widest, block->address - end);
    end = block->address + block->size;
  }
  RC_ASSERT(bits(end) <= bits(whole_slab.end()));
  return std::max(widest, whole_slab.end() - end);
}

TEST_CASE("a zone's blocks never overlap, and it is whole again when all are free", "[property]") {
  check_steps<ZoneStep>({.cases = 20, .most_steps = 2000}, [](const std::vector<ZoneStep>& steps) {
    Zone zone(largest_small);
    zone.add_slab(whole_slab, 1);
    std::vector<Block*> live;
    for (const ZoneStep& step : steps) {
      if (step.frees && !live.empty()) {
        std::swap(live[step.block % live.size()], live.back());
        zone.free(*live.back());
        live.pop_back();
        continue;
      }
      const bool fits = widest_gap_between(live) >= step.bytes;
      Block* block = zone.allocate(step.bytes);
      RC_ASSERT((block != nullptr) == fits);
      if (block == nullptr) continue;
      RC_ASSERT(block->size >= step.bytes);
      RC_ASSERT(bits(block->address) % block_alignment == 0U);
      live.push_back(block);
    }
    for (Block* block : live) zone.free(*block);
    RC_ASSERT(zone.used_bytes() == 0U);
    RC_ASSERT(zone.remove_idle_slabs(0) == std::vector{whole_slab});
  });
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

struct DownloadStep {
  HostRange planned;
  bool ends_even_ones;
  HostRange asked;

  static DownloadStep choose(Choices& choices) {
    return {.planned = {1 + choices.below("begin", 100), 1 + choices.below("size", 20)},
            .ends_even_ones = choices.one_in("ends_even_ones", 10),
            .asked = {1 + choices.below("asked_begin", 100), 1 + choices.below("asked_size", 20)}};
  }
};

void follow_last_downloads(const std::vector<DownloadStep>& steps) {
  PendingDownloads downloads;
  std::map<HostAddress, std::uint64_t> model;
  std::uint64_t sequence = 0;
  for (const auto& [planned, ends_even_ones, asked] : steps) {
    downloads.add({planned, {0, ++sequence}});
    for (HostAddress byte = planned.begin; byte < planned.end(); ++byte) model[byte] = sequence;
    if (ends_even_ones) {
      downloads.erase_if([](Ticket ticket) { return ticket.sequence % 2 == 0; });
      std::erase_if(model, [](const auto& byte) { return byte.second % 2 == 0; });
    }

    std::set<std::uint64_t> found;
    std::set<std::uint64_t> expected;
    downloads.for_each_in(asked, [&](const auto& claim) { found.insert(claim.ticket.sequence); });
    for (const auto& [byte, last] : model) {
      if (asked.contains(byte)) expected.insert(last);
    }
    RC_ASSERT(found == expected);
  }
}

TEST_CASE("each byte belongs to the last download that was planned for it", "[property]") {
  check_steps<DownloadStep>({.cases = 10, .most_steps = 500}, follow_last_downloads);
}

struct WriteStep {
  DeviceRange block;
  DeviceRange part;
  bool discards;

  static WriteStep choose(Choices& choices) {
    constexpr std::size_t block_bytes = 64;
    const DeviceRange block{DeviceAddress{block_bytes * choices.below("block", 8)}, block_bytes};
    const std::size_t offset = choices.below("offset", block_bytes);
    const std::size_t size = std::min(1 + choices.below("size", 16), block_bytes - offset);
    return {block, {block.begin + offset, size}, choices.one_in("discards", 10)};
  }
};

void follow_last_writes(const std::vector<WriteStep>& steps) {
  WriteBuffer buffer;
  std::map<std::uint64_t, std::byte> model;
  unsigned char value = 0;
  for (const auto& [block, part, discards] : steps) {
    const bool is_held = model.lower_bound(bits(part.begin)) != model.lower_bound(bits(part.end()));
    const bool overlaps = buffer.overlaps(part);
    RC_ASSERT(overlaps == is_held);
    if (discards) {
      buffer.discard(block);
      model.erase(model.lower_bound(bits(block.begin)), model.lower_bound(bits(block.end())));
    } else {
      std::ranges::fill(buffer.claim(part), std::byte{++value});
      for (std::size_t index = 0; index < part.size; ++index)
        model[bits(part.begin) + index] = std::byte{value};
    }
    std::map<std::uint64_t, std::byte> held;
    buffer.for_each([&](DeviceAddress address, std::span<const std::byte> bytes) {
      for (std::size_t index = 0; index < bytes.size(); ++index)
        held.emplace(bits(address) + index, bytes[index]);
    });
    RC_ASSERT((held == model));
  }
}

TEST_CASE("a write buffer holds the last byte written to each address", "[property]") {
  check_steps<WriteStep>({.cases = 40, .most_steps = 300}, follow_last_writes);
}

}  // namespace
}  // namespace ferry::test
