#include "runtime/frontends/gcc/tasks/target_tasks.hpp"

#include <array>
#include <bit>
#include <map>
#include <utility>

#include "runtime/frontends/abi/gcc_dependences.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/gcc/tasks/host_tasks.hpp"
#include "runtime/source/fatal.hpp"

namespace ferry::gcc {
namespace {

/// A bit for each of a device's task queues.
using Queues = std::uint8_t;
constexpr int queue_count = 8;
constexpr unsigned table_bits = 12;

/// The queues on which an address was last written, and read since.
struct Uses {
  Queues writers = 0;
  Queues readers = 0;
};

struct DeviceTasks {
  std::array<Uses, 1U << table_bits> uses{};
  int next_queue = 0;

  Queues predecessors(void** depend) {
    Queues queues = 0;
    for_each_dependence(depend, [&](Dependence dependence) {
      const Uses& slot = uses[dependence.slot(table_bits)];
      queues |= dependence.writes ? slot.writers | slot.readers : slot.writers;
    });
    return queues;
  }

  /// A task that carries a chain on stays on its queue. Readers of one value spread out.
  int choose_queue(void** depend) {
    Queues chains = 0;
    for_each_dependence(depend, [&](Dependence dependence) {
      if (dependence.writes) chains |= uses[dependence.slot(table_bits)].writers;
    });
    if (chains != 0) return std::countr_zero(chains);
    next_queue = (next_queue + 1) % queue_count;
    return next_queue;
  }

  void record(void** depend, int queue) {
    const auto own = static_cast<Queues>(1U << static_cast<unsigned>(queue));
    for_each_dependence(depend, [&](Dependence dependence) {
      Uses& slot = uses[dependence.slot(table_bits)];
      slot = dependence.writes ? Uses{own, 0}
                               : Uses{slot.writers, static_cast<Queues>(slot.readers | own)};
    });
  }
};

/// Tasks that depend on each other are made by one thread. Static destructors may still make some
/// after the main thread's objects are gone, so the pointer outlives its owner.
std::map<int, DeviceTasks>& tasks_by_device() {
  thread_local std::map<int, DeviceTasks>* tasks = nullptr;
  struct Owner {
    ~Owner() { delete std::exchange(tasks, nullptr); }
  };
  thread_local const Owner owner;
  if (tasks == nullptr) tasks = new std::map<int, DeviceTasks>;
  return *tasks;
}

template <class Visit>
void for_each_number(Queues queues, Visit visit) {
  for (int queue = 0; queue < queue_count; ++queue) {
    if ((queues >> queue & 1) != 0) visit(first_task_queue - queue);
  }
}

/// The device may have been shut down since, and then has finished.
void wait_for(int device_number, int queue_number) {
  if (Device* device = platform().open_device(device_number)) device->queues().wait(queue_number);
}

}  // namespace

TargetTask::TargetTask(Device& device, void** depend)
    : device_number_(device.number()), depend_(depend) {
  DeviceTasks& own = tasks_by_device()[device_number_];
  const int queue = own.choose_queue(depend);
  number_ = first_task_queue - queue;
  for (auto& entry : tasks_by_device()) {
    for_each_number(entry.second.predecessors(depend), [&](int awaited) {
      if (entry.first != device_number_) {
        wait_for(entry.first, awaited);
      } else if (awaited != number_) {
        device.queues().order(QueueChoice::task(number_), awaited);
      }
    });
  }
  own.record(depend, queue);
}

void TargetTask::announce() const {
  struct Place {
    int device;
    int queue;
    Site site;
  } place{device_number_, number_, current_site()};
  const auto body = [](void* data) {
    const auto& own = *static_cast<const Place*>(data);
    fatal_on_error({"wait for omp target nowait", own.site},
                   [&] { wait_for(own.device, own.queue); });
  };
  run_as_task(body, &place, sizeof place, true, depend_);
}

}  // namespace ferry::gcc
