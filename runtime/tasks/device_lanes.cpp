#include "runtime/tasks/device_lanes.hpp"

#include <cassert>
#include <limits>

#include "runtime/base/error.hpp"
#include "runtime/tasks/host_workers.hpp"

namespace ferry::graph {
namespace {

/// OpenACC's numbers, so that a region can name its task's queue. Sharing one only adds order.
constexpr int first_lane_queue = std::numeric_limits<int>::max() - 1000;
constexpr unsigned lanes_on_a_gpu = 4;
/// Further ahead, a task of high priority would find too much in its way.
constexpr std::size_t most_queued = 4;
/// How many ready tasks are compared, and how often the oldest may lose.
constexpr std::size_t window = 128;
constexpr std::uint32_t most_passed_over = 512;

std::shared_ptr<const Failure> failure_of(const Task& task, const std::exception& error) {
  std::string message = text("{}: {}", task.description(), error.what());
  if (const auto* own = dynamic_cast<const Error*>(&error)) {
    for (const std::string& line : own->details()) message += "\n  " + line;
  }
  return std::make_shared<Failure>(std::move(message));
}

bool can_take(const Lane& lane, const Task& task) {
  if (task.device >= 0 && task.device != lane.device) return false;
  assert(task.unfinished == 0 || !task.follows.empty());
  return task.unfinished == 0 || task.follows.front()->device == lane.device;
}

}  // namespace

void DeviceLanes::open_for(const Task& task) {
  for (int number = 0; number < platform_.device_count(); ++number) {
    if (task.device < 0 || task.device == number) open(number);
  }
}

void DeviceLanes::open(int number) {
  Group& group = groups_[number];
  if (!group.feeders.empty()) return;
  const auto devices = static_cast<std::size_t>(platform_.device_count());
  const std::size_t count = platform_.info(number).runs_host_code == 0
                                ? lanes_on_a_gpu
                                : std::clamp<std::size_t>(options_.host_threads / devices, 2, 64);
  for (std::size_t index = 0; index < count; ++index) {
    const Lane lane{number, first_lane_queue + static_cast<int>(index)};
    Feeder& feeder = group.feeders.emplace_back(Feeder{lane});
    try {
      feeder.thread.emplace("lane", Runs::programs_code, [this, &feeder] { feed(feeder); });
    } catch (...) {
      group.feeders.pop_back();
      throw;
    }
  }
}

void DeviceLanes::wake() {
  assert(HeldLocks::has(LockRank::graph));
  if (graph_.ready_for_devices().size() == 0) return;
  for (auto& [number, group] : groups_) {
    if (group.idle > 0) group.work_arrived.notify_one();
  }
}

void DeviceLanes::stop() {
  GraphLock lock = graph_.lock();
  is_stopping_ = true;
  lock.unlock();
  for (auto& [number, group] : groups_) group.work_arrived.notify_all();
  for (auto& [number, group] : groups_) {
    for (const Feeder& feeder : group.feeders) {
      if (feeder.thread) feeder.thread->join();
    }
  }
}

void DeviceLanes::feed(Feeder& feeder) {
  GraphLock lock = graph_.lock();
  Group& group = groups_[feeder.lane.device];
  // Whether this thread may have made tasks ready.
  bool has_news = false;
  while (!is_stopping_) {
    Task* task = feeder.queued.size() < most_queued ? choose_for(feeder) : nullptr;
    if (task != nullptr || has_news) wake();
    has_news = true;
    if (task != nullptr) {
      start(lock, feeder, *task);
    } else if (!feeder.queued.empty()) {
      retire_oldest(lock, feeder);
    } else {
      has_news = false;
      ++group.idle;
      group.work_arrived.wait(lock);
      --group.idle;
    }
    workers_.wake();
  }
  assert(feeder.queued.empty());
}

Task* DeviceLanes::choose_for(const Feeder& feeder) {
  const Lane& lane = feeder.lane;
  // Work that can run beside what this lane has is left to an idle one.
  const bool only_follows = !feeder.queued.empty() && groups_[lane.device].idle > 0;

  return graph_.ready_for_devices().take([&](std::deque<Task*>& level) {
    auto best = level.end();
    auto oldest = level.end();
    std::uint64_t least_missing = 0;
    std::size_t seen = 0;
    for (auto place = level.begin(); place != level.end() && seen < window; ++place, ++seen) {
      Task& task = **place;
      if (!can_take(lane, task)) continue;
      if (only_follows &&
          (task.unfinished == 0 || std::ranges::find(task.follows, &lane) == task.follows.end()))
        continue;
      if (!options_.prefers_resident || task.passed_over >= most_passed_over) return place;
      const std::uint64_t missing = copies_.missing_bytes(task, lane.device);
      if (leave_to_another(task, lane.device, missing)) continue;
      if (oldest == level.end()) oldest = place;
      if (best == level.end() || missing < least_missing) {
        best = place;
        least_missing = missing;
      }
      if (missing == 0) break;
    }
    for (; oldest != best; ++oldest) ++(*oldest)->passed_over;
    return best;
  });
}

/// Wakes an idle lane of another device that lacks less of the task's data, if there is one.
bool DeviceLanes::leave_to_another(const Task& task, int number, std::uint64_t missing) {
  if (missing == 0 || task.device >= 0 || task.unfinished > 0) return false;
  for (auto& [other, group] : groups_) {
    if (other == number || group.idle == 0 || copies_.missing_bytes(task, other) >= missing)
      continue;
    group.work_arrived.notify_one();
    return true;
  }
  return false;
}

void DeviceLanes::start(GraphLock& lock, Feeder& feeder, Task& task) {
  const Lane& lane = feeder.lane;
  graph_.begin(task);
  Attempt attempt{task, task.unfinished > 0 ? task.follows : std::vector<const Lane*>{},
                  task.failure};
  {
    const Unlocked unlocked(lock);
    const auto began = trace_.now();
    try {
      const EntryPoint entry("task",
                             platform_.observer() != nullptr ? site_of(task) : Site::unknown);
      const InEntryPoint scope(entry);
      Device& device = options_.hooks.open_device(lane.device);
      if (attempt.failure == nullptr) {
        bring_data(feeder, task);
        attempt.has_data = true;
        hand_over(attempt, device, lane);
      }
    } catch (const std::exception& error) {
      attempt.failure = failure_of(task, error);
    }
    current_task = nullptr;
    if (attempt.has_data && !attempt.ticket) copies_.let_go(task, lane.device);
    if (attempt.failure != nullptr) task.drop_body();
    trace_.ran(task, began);
  }
  if (task.failure == nullptr) task.failure = std::move(attempt.failure);
  if (!attempt.ticket) return graph_.finish(lock, task);
  feeder.queued.push_back({&task, *attempt.ticket});
  graph_.mark_queued(task, lane);
}

/// A lane must not sleep for room that its own queued tasks may be holding.
void DeviceLanes::bring_data(Feeder& feeder, const Task& task) {
  while (!copies_.bring_to_device(
      task, feeder.lane.device,
      feeder.queued.empty() ? Copies::IfFull::wait : Copies::IfFull::give_up)) {
    GraphLock lock = graph_.lock();
    retire_oldest(lock, feeder);
    wake();
    workers_.wake();
  }
}

void DeviceLanes::hand_over(Attempt& attempt, Device& device, const Lane& lane) {
  for (const Lane* other : attempt.follows) {
    if (other != &lane) device.queues().order(QueueChoice::numbered(lane.queue), other->queue);
  }
  current_task = &attempt.task;
  attempt.failure = run_on_device(attempt.task, device, lane.queue, options_.hooks.select_device);
  if (attempt.failure == nullptr) copies_.note_writes(attempt.task, lane.device);
  if (!device.backend().is_discrete()) return;
  const Ticket ticket = device.queues().mark(lane.queue);
  if (attempt.failure == nullptr) {
    attempt.ticket = ticket;
  } else {
    // What a failed body has queued may still use its data.
    device.queues().wait_for(ticket);
  }
}

void DeviceLanes::retire_oldest(GraphLock& lock, Feeder& feeder) {
  const auto [task, ticket] = feeder.queued.front();
  feeder.queued.pop_front();
  std::shared_ptr<const Failure> failure;
  {
    const Unlocked unlocked(lock);
    try {
      platform_.device(feeder.lane.device).queues().wait_for(ticket);
    } catch (const std::exception& error) {
      failure = failure_of(*task, error);
    }
    copies_.let_go(*task, feeder.lane.device);
  }
  if (task->failure == nullptr) task->failure = std::move(failure);
  graph_.finish(lock, *task);
}

}  // namespace ferry::graph
