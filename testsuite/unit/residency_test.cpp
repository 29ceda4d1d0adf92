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

/// Far more than a search for a victim ranks.
struct ManySlabs {
  static constexpr SlabId count = 1000;

  ManySlabs() {
    for (std::uint64_t index = 0; index < count; ++index)
      residency.set_state(residency.add({DeviceAddress{4096 * (index + 1)}, 4096}),
                          Slab::State::resident);
    for (SlabId id = 0; id < count; ++id) launch(id);
    best();
  }

  void launch(SlabId id) {
    const Reached reached{id, true, true};
    residency.launches().add({&reached, 1});
    residency[id].last_use = residency.tick();
    residency[id].dirty = true;
    residency.note_change(residency[id]);
  }

  void give(SlabId id, Standing standing) {
    ++residency[id].standings.at(static_cast<std::size_t>(standing));
    residency.note_change(residency[id]);
  }

  Residency::Victims victims() {
    return residency.victims([this](const Slab& slab) {
      ++asked;
      return slab.id == empty ? Residency::Activity::empty : Residency::Activity::quiet;
    });
  }

  SlabId best() { return victims().next()->id; }

  Residency residency;
  SlabId empty = count;
  std::size_t asked = 0;
};

TEST_CASE_METHOD(ManySlabs, "the best of many victims is found wherever it lies") {
  CHECK(best() == 0);
  residency[400].dirty = false;
  residency.note_change(residency[400]);
  CHECK(best() == 400);
  give(500, Standing::evicted_first);
  CHECK(best() == 500);
  residency.note_empty(empty = 600);
  CHECK(best() == 600);
}

TEST_CASE_METHOD(ManySlabs,
                 "in a long cycle the slab goes that is needed last, and few are ranked") {
  for (SlabId id = 0; id <= 300; ++id) launch(id);
  asked = 0;
  CHECK(best() == 300);
  CHECK(asked < count / 10);
}

TEST_CASE_METHOD(ManySlabs, "each of many slabs is offered once, unless it is pinned or claimed") {
  give(7, Standing::pinned);
  give(8, Standing::evicted_last);
  residency[9].claimed = true;
  Order offered;
  for (auto all = victims(); const Slab* victim = all.next();) offered.push_back(victim->id);
  CHECK(offered.back() == 8);
  CHECK(offered.size() == count - 2);
  CHECK(std::set(offered.begin(), offered.end()).size() == count - 2);
  CHECK(residency.resident_pinned_bytes() == 4096);
}

}  // namespace
}  // namespace ferry::test
