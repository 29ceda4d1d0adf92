#include "runtime/check/shadow/work_order.hpp"

#include <catch2/catch.hpp>
#include <set>

#include "testsuite/unit/random.hpp"

namespace ferry::test {
namespace {

TEST_CASE("queued work is ordered just as its queues and waits say", "[property]") {
  using check::WorkId;
  Random random(GENERATE(range(1, 21)));
  check::WorkOrder order;
  // All that each queue's next work comes after, and all that the host has waited for.
  std::array<std::set<WorkId>, 4> behind;
  std::set<WorkId> done;
  for (int step = 0; step < 150; ++step) {
    const std::size_t queue = random.below(behind.size());
    if (random.one_in(3)) {
      const bool on_host = random.one_in(4);
      const std::size_t other = random.below(behind.size() + 1);
      const auto awaited =
          other < behind.size() ? std::optional(static_cast<int>(other)) : std::nullopt;
      order.wait("device", on_host ? std::nullopt : std::optional(static_cast<int>(queue)),
                 awaited);
      for (std::size_t index = 0; index < behind.size(); ++index) {
        if (!awaited || index == other)
          (on_host ? done : behind[queue]).merge(std::set(behind[index]));
      }
      continue;
    }
    const WorkId work = order.add_to_queue("device", static_cast<int>(queue), Site::unknown);
    for (WorkId earlier = 1; earlier < work; ++earlier) {
      REQUIRE(order.is_before(earlier, work) ==
              (done.contains(earlier) || behind[queue].contains(earlier)));
      REQUIRE((order.find(earlier) == nullptr) == done.contains(earlier));
    }
    behind[queue].insert(work);
  }
}

}  // namespace
}  // namespace ferry::test
