#include "runtime/memory/residency.hpp"

#include <catch2/catch.hpp>

namespace ferry::test {
namespace {

struct FourSlabs {
  FourSlabs() {
    for (std::uint64_t index = 0; index < 4; ++index)
      residency.set_state(residency.add({DeviceAddress{4096 * (index + 1)}, 4096}),
                          Slab::State::resident);
  }

  void launch(std::initializer_list<SlabId> slabs) {
    for (const SlabId id : slabs) {
      const Reached reached{id, true, true};
      residency.launches().add({&reached, 1});
      residency[id].last_use = residency.tick();
      residency[id].dirty = true;
    }
  }

  std::vector<SlabId> order() {
    std::vector<SlabId> result;
    auto victims = residency.victims([](const Slab&) { return Residency::Activity::quiet; });
    while (const Slab* victim = victims.next()) result.push_back(victim->id);
    return result;
  }

  Residency residency;
};

using Order = std::vector<SlabId>;

TEST_CASE_METHOD(FourSlabs, "clean slabs go first, and then the least recently used") {
  launch({2, 0, 3, 1});
  residency[3].dirty = false;
  CHECK(order() == Order{3, 2, 0, 1});
}

TEST_CASE_METHOD(FourSlabs, "in a cycle, the slab goes that is needed last") {
  launch({0, 1, 2, 3, 0, 1});
  CHECK(order() == Order{1, 0, 3, 2});
}

TEST_CASE_METHOD(FourSlabs, "a sweep that turns round is a cycle too") {
  launch({0, 1, 2, 3, 3, 2, 1, 0, 0, 1, 2, 3, 3, 2});
  CHECK(order() == Order{3, 2, 0, 1});
}

TEST_CASE_METHOD(FourSlabs, "what the cycle does not use goes before all that it does") {
  launch({3, 0, 1, 2, 0, 1});
  CHECK(order().front() == 3);
}

TEST_CASE_METHOD(FourSlabs, "standings outrank use, and pinned slabs are no victims") {
  launch({0, 1, 2, 3});
  const auto give = [&](SlabId id, Standing standing) {
    ++residency[id].standings.at(static_cast<std::size_t>(standing));
  };
  give(0, Standing::pinned);
  give(1, Standing::evicted_last);
  give(3, Standing::evicted_first);
  CHECK(order() == Order{3, 2, 1});
}

}  // namespace
}  // namespace ferry::test
