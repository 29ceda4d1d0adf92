// One call's way through a device, as a value that the parts work on. It holds the device's mutex
// and a queue from its start to its end; the parts release the mutex around each plugin call.
#pragma once

#include <cstdint>

#include "mapping/planner.hpp"
#include "runtime/device/queues/timeline.hpp"
#include "runtime/source/site.hpp"

namespace ferry {

struct ScalarUse;

/// Whether work can get at device memory that its plan does not name.
enum class Reach : std::uint8_t { planned, any };

struct Submission {
  Submission(DeviceMutex& mutex, Timeline& on, QueueChoice chosen)
      : timeline(on),
        choice(chosen),
        lock(mutex),
        queue(timeline.take(lock, choice)),
        plan(queue.plan),
        queue_has_work(queue.busy()),
        starts_at_once(!queue_has_work) {
    plan.site = work.site = current_site();
  }
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;
  ~Submission() { timeline.give_back(queue); }

  [[nodiscard]] Ticket next_ticket() const { return timeline.next_ticket(queue); }
  /// Gives the plan its ticket. Other threads may wait for that, so it must be submitted.
  void issue(const char* action) {
    now = timeline.issue(queue);
    work.action = action;
  }
  [[nodiscard]] bool precedes_kernel() const { return entered != nullptr && scope != Scope::data; }

  // These release the mutex.
  void upload(DeviceRange to, const void* from) {
    without(lock, [&] { queue.stream.upload(to, from); });
  }
  void download(void* to, DeviceRange from) {
    without(lock, [&] { queue.stream.download(to, from); });
  }
  /// Not through the timeline, for which this submission's work is still to come.
  void wait_for_stream() {
    without(lock, [&] { queue.stream.wait(); });
  }

  Timeline& timeline;
  const QueueChoice choice;
  Lock lock;
  Queue& queue;
  Plan& plan;
  /// The ticket of the work that is being submitted.
  Ticket now;
  Work work;
  /// The queue has work that nobody has waited for yet.
  bool queue_has_work;
  /// No kernel or other queue holds the copies up.
  bool starts_at_once;
  /// Its entry is in the present table, and has yet to be seen through.
  Construct* entered = nullptr;
  Scope scope = Scope::data;
  /// The scalars that have been read, until the step that ends their use is queued.
  ScalarUse* scalars = nullptr;
  /// The newest of the pager's fetches that the work needs.
  std::uint64_t awaited_fetch = 0;
};

}  // namespace ferry
