// The devices' threads. Each takes the ready task that suits its device best, brings its data, and
// runs it. On a GPU it only queues it, and runs ahead: the next task's inputs are sent, and its
// launch is queued, while the kernels before it run.
#include "runtime/base/crew.hpp"
#include "runtime/base/error.hpp"
#include "runtime/tasks/scheduler.hpp"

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

}  // namespace

void Scheduler::open_lanes(int number) {
  LaneGroup& group = lanes_[number];
  if (!group.lanes.empty()) return;
  const auto devices = static_cast<std::size_t>(platform_.device_count());
  const std::size_t count = platform_.info(number).runs_host_code == 0
                                ? lanes_on_a_gpu
                                : std::clamp<std::size_t>(host_threads_ / devices, 2, 64);
  for (std::size_t index = 0; index < count; ++index) {
    Lane& lane = group.lanes.emplace_back(Lane{number, first_lane_queue + static_cast<int>(index)});
    try {
      lane.thread.emplace("lane", Runs::programs_code, [this, &lane] { feed(lane); });
    } catch (...) {
      group.lanes.pop_back();
      throw;
    }
  }
}

void Scheduler::wake_lanes() {
  if (ready_for_devices_.size() == 0) return;
  for (auto& [number, group] : lanes_) {
    if (group.idle > 0) group.work_arrived.notify_one();
  }
}

bool Scheduler::can_take(const Lane& lane, const Task& task) {
  if (task.device >= 0 && task.device != lane.device) return false;
  return task.unfinished == 0 || task.follows.front()->device == lane.device;
}

Task* Scheduler::choose_for(const Lane& lane) {
  // Work that can run beside what this lane has is left to an idle one.
  const bool only_follows = !lane.queued.empty() && lanes_[lane.device].idle > 0;
  const auto suits_another = [&](const Task& task, std::uint64_t missing) {
    if (missing == 0 || task.device >= 0 || task.unfinished > 0) return false;
    for (auto& [number, group] : lanes_) {
      if (number == lane.device || group.idle == 0 ||
          copies_.missing_bytes(task, number) >= missing)
        continue;
      group.work_arrived.notify_one();
      return true;
    }
    return false;
  };

  return ready_for_devices_.take([&](std::deque<Task*>& level) {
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
      if (!prefers_resident_ || task.passed_over >= most_passed_over) return place;
      const std::uint64_t missing = copies_.missing_bytes(task, lane.device);
      if (suits_another(task, missing)) continue;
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

void Scheduler::feed(Lane& lane) {
  Lock lock(mutex_);
  LaneGroup& group = lanes_[lane.device];
  // Whether this thread may have made tasks ready.
  bool has_news = false;
  while (!closing_) {
    Task* task = lane.queued.size() < most_queued ? choose_for(lane) : nullptr;
    if (task != nullptr || has_news) wake_lanes();
    has_news = true;
    if (task != nullptr) {
      start(lock, lane, *task);
    } else if (!lane.queued.empty()) {
      retire_oldest(lock, lane);
    } else {
      has_news = false;
      ++group.idle;
      group.work_arrived.wait(lock);
      --group.idle;
    }
    wake_worker();
  }
}

void Scheduler::start(Lock& lock, Lane& lane, Task& task) {
  task.become(Task::State::running);
  ++active_tasks_;
  std::shared_ptr<const Failure> failure = task.failure;
  const std::vector<const Lane*> follows =
      task.unfinished > 0 ? task.follows : std::vector<const Lane*>{};
  std::optional<Ticket> ticket;
  {
    const Unlocked unlocked(lock);
    const auto began = observer_ != nullptr ? std::chrono::steady_clock::now()
                                            : std::chrono::steady_clock::time_point{};
    bool has_data = false;
    try {
      const EntryPoint entry("task",
                             platform_.observer() != nullptr ? site_of(task) : Site::unknown);
      const InEntryPoint scope(entry);
      Device& device = hooks_.open_device(lane.device);
      while (failure == nullptr && !has_data) {
        has_data = copies_.bring_to_device(
            task, lane.device,
            lane.queued.empty() ? Copies::IfFull::wait : Copies::IfFull::give_up);
        if (has_data) break;
        Lock again(mutex_);
        retire_oldest(again, lane);
        wake_lanes();
        wake_worker();
      }
      if (has_data) {
        const QueueChoice queue = QueueChoice::numbered(lane.queue);
        for (const Lane* other : follows) {
          if (other != &lane) device.order(queue, other->queue);
        }
        current_task = &task;
        failure = run_on_device(task, device, lane.queue, hooks_.select_device);
        if (failure == nullptr) copies_.note_writes(task, lane.device);
        if (device.backend().is_discrete()) ticket = device.mark(lane.queue);
        // What a failed body has queued may still use its data.
        if (ticket && failure != nullptr) device.wait_for(*std::exchange(ticket, std::nullopt));
      }
    } catch (const std::exception& error) {
      failure = failure_of(task, error);
    }
    current_task = nullptr;
    if (has_data && !ticket) copies_.let_go(task, lane.device);
    if (failure != nullptr && task.run != nullptr) task.run(task.storage.data(), nullptr);
    if (observer_ != nullptr) tell_trace(task, began);
  }
  if (task.failure == nullptr) task.failure = std::move(failure);
  if (!ticket) return finish(lock, task);
  lane.queued.push_back({&task, *ticket});
  mark_queued(task, lane);
}

void Scheduler::retire_oldest(Lock& lock, Lane& lane) {
  const auto [task, ticket] = lane.queued.front();
  lane.queued.pop_front();
  std::shared_ptr<const Failure> failure;
  {
    const Unlocked unlocked(lock);
    try {
      platform_.device(lane.device).wait_for(ticket);
    } catch (const std::exception& error) {
      failure = failure_of(*task, error);
    }
    copies_.let_go(*task, lane.device);
  }
  if (task->failure == nullptr) task->failure = std::move(failure);
  finish(lock, *task);
}

}  // namespace ferry::graph
