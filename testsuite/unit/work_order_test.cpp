#include "runtime/check/shadow/work_order.hpp"

#include <catch2/catch.hpp>
#include <set>

#include "testsuite/unit/property.hpp"

namespace ferry::test {
namespace {

constexpr std::size_t ordered_queues = 4;

/// Adds work to the queue, or makes the queue or the host wait.
struct OrderStep {
  std::size_t queue;
  bool waits;
  bool on_host;
  /// One past the last queue means all of them.
  std::size_t awaited;

  static OrderStep choose(Choices& choices) {
    return {.queue = choices.below("queue", ordered_queues),
            .waits = choices.one_in("waits", 3),
            .on_host = choices.one_in("on_host", 4),
            .awaited = choices.below("awaited", ordered_queues + 1)};
  }
};

void follow_queues_and_waits(const std::vector<OrderStep>& steps) {
  using check::WorkId;
  check::WorkOrder order;
  // All that each queue's next work comes after, and all that the host has waited for.
  std::array<std::set<WorkId>, ordered_queues> behind;
  std::set<WorkId> done;
  for (const OrderStep& step : steps) {
    const int queue = static_cast<int>(step.queue);
    if (step.waits) {
      const bool awaits_all = step.awaited == ordered_queues;
      order.wait("device", step.on_host ? std::nullopt : std::optional(queue),
                 awaits_all ? std::nullopt : std::optional(static_cast<int>(step.awaited)));
      for (std::size_t index = 0; index < behind.size(); ++index) {
        if (awaits_all || index == step.awaited)
          (step.on_host ? done : behind[step.queue]).merge(std::set(behind[index]));
      }
      continue;
    }
    const WorkId work = order.add_to_queue("device", queue, Site::unknown);
    for (WorkId earlier = 1; earlier < work; ++earlier) {
      RC_ASSERT(order.is_before(earlier, work) ==
                (done.contains(earlier) || behind[step.queue].contains(earlier)));
      RC_ASSERT((order.find(earlier) == nullptr) == done.contains(earlier));
    }
    behind[step.queue].insert(work);
  }
}

TEST_CASE("queued work is ordered just as its queues and waits say", "[property]") {
  check_steps<OrderStep>({.cases = 40, .most_steps = 150}, follow_queues_and_waits);
}

}  // namespace
}  // namespace ferry::test
