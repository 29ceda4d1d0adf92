// Hands one task's body to a device. Used without the graph's mutex.
#pragma once

#include <map>
#include <mutex>

#include "runtime/platform/platform.hpp"
#include "runtime/tasks/task.hpp"

/// Loaded on each device when a task first needs it there.
struct FerryTaskImage {
  std::string bytes;
  std::mutex mutex{};
  std::map<int, std::unique_ptr<ferry::LoadedProgram>> programs{};
  std::map<std::pair<int, std::string>, ferry::Kernel> kernels{};
};

namespace ferry::graph {

/// Makes a device the current one for the calling thread's directives. `kind` is the task's.
using DeviceSelector = void (*)(std::uint32_t kind, int number);

/// Calls the body. Returns FERRY_TASK_RETURNED or its like, and sets `failure` if it threw.
int call_body(Task& task, FerryTaskCall& call, std::shared_ptr<const Failure>& failure);

/// The task's data is on the device. On a GPU it returns once the work is queued.
std::shared_ptr<const Failure> run_on_device(Task& task, Device& device, int queue,
                                             DeviceSelector select);

/// For the profile's rows. It lasts as long as the process.
Site site_of(const Task& task);

}  // namespace ferry::graph
