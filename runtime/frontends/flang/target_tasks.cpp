#include "runtime/frontends/flang/target_tasks.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "runtime/frontends/flang/descriptor.hpp"
#include "runtime/frontends/flang/imports.hpp"
#include "runtime/source/stack_frames.hpp"

namespace ferry::flang {
namespace {

/// libomp's record of a task. The task's own copies of the map arrays follow it.
struct TaskRecord {
  using Routine = int(int thread, TaskRecord* task);

  void* shared;
  Routine* routine;
  std::array<std::uint64_t, 3> unused;
};

struct KeptDescriptor {
  HostRange original;
  std::vector<std::uint64_t> copy;
};

struct KeptTask {
  TaskRecord::Routine* routine;
  DirectiveCall origin;
  std::vector<KeptDescriptor> descriptors;
};

/// The tasks that have yet to start. The mutex guards only this, and nothing is locked under it.
struct KeptTasks {
  std::mutex mutex;
  std::map<const TaskRecord*, KeptTask> by_record;
};

KeptTasks& kept_tasks() {
  static auto& all = *new KeptTasks;
  return all;
}

/// The thread's target task that is allocated but not yet submitted.
struct Unsubmitted {
  HostRange record;
  DirectiveCall origin;
};
constinit thread_local Unsubmitted unsubmitted{};
constinit thread_local KeptTask* running_task = nullptr;

int run_kept_task(int thread, TaskRecord* record) {
  std::unique_lock lock(kept_tasks().mutex);
  auto entry = kept_tasks().by_record.extract(record);
  lock.unlock();
  KeptTask* const outer = std::exchange(running_task, &entry.mapped());
  const int result = entry.mapped().routine(thread, record);
  running_task = outer;
  return result;
}

/// The entries' types are not known yet, so any word of the task may point to one.
std::vector<KeptDescriptor> descriptors_on_stack(std::span<const HostAddress> words) {
  const HostRange stack = own_stack();
  const HostAddress here = host_address(__builtin_frame_address(0));
  if (!stack.contains(here)) return {};
  const HostRange frames = HostRange::between(here, stack.end());
  std::vector<KeptDescriptor> descriptors;
  for (const HostAddress word : words) {
    if (!frames.contains(word)) continue;
    const HostRange original = descriptor_in(HostRange::between(word, frames.end()));
    const auto is_same = [&](const KeptDescriptor& kept) { return kept.original == original; };
    if (original.empty() || std::ranges::any_of(descriptors, is_same)) continue;
    std::vector<std::uint64_t> copy(original.size / sizeof(std::uint64_t));
    std::memcpy(copy.data(), to_pointer(word), original.size);
    descriptors.push_back({original, std::move(copy)});
  }
  return descriptors;
}

void keep_if_target_task(TaskRecord* record) {
  if (unsubmitted.record.begin != host_address(record)) return;
  const auto [range, origin] = std::exchange(unsubmitted, {});
  const std::span words(reinterpret_cast<const HostAddress*>(record + 1),
                        (range.size - sizeof(TaskRecord)) / sizeof(HostAddress));
  KeptTask task{std::exchange(record->routine, run_kept_task), origin, descriptors_on_stack(words)};
  const std::lock_guard lock(kept_tasks().mutex);
  kept_tasks().by_record.insert_or_assign(record, std::move(task));
}

TaskRecord* allocate_target_task(const clang::Location* location, int thread, int flags,
                                 std::size_t bytes, std::size_t shared_bytes,
                                 TaskRecord::Routine* routine, std::int64_t device) {
  static auto* const next =
      bound_function<decltype(allocate_target_task)>("__kmpc_omp_target_task_alloc");
  TaskRecord* record = next(location, thread, flags, bytes, shared_bytes, routine, device);
  unsubmitted = {HostRange::of(record, bytes), {location, __builtin_return_address(0)}};
  return record;
}

int submit_task(void* location, int thread, TaskRecord* record) {
  static auto* const next = bound_function<decltype(submit_task)>("__kmpc_omp_task");
  keep_if_target_task(record);
  return next(location, thread, record);
}

int submit_dependent_task(void* location, int thread, TaskRecord* record, int count,
                          void* dependences, int other_count, void* other_dependences) {
  static auto* const next =
      bound_function<decltype(submit_dependent_task)>("__kmpc_omp_task_with_deps");
  keep_if_target_task(record);
  return next(location, thread, record, count, dependences, other_count, other_dependences);
}

/// A component's descriptor has to stay with the rest of its object.
bool stands_alone(Device& device, const clang::MapArrays& maps, HostRange descriptor) {
  const auto is_larger = [&](HostRange range) {
    return range.overlaps(descriptor) && !descriptor.contains(range);
  };
  for (std::uint32_t index = 0; index < maps.count; ++index) {
    if ((maps.types[index] & clang::map_bit::literal) != 0) continue;
    const HostRange range = HostRange::of(maps.begins[index], maps.sizes[index]);
    const bool has_other_base = host_address(maps.bases[index]) != descriptor.begin;
    if (is_larger(range) || (range.overlaps(descriptor) && has_other_base)) return false;
  }
  return std::ranges::none_of(device.present().mappings_in(descriptor), is_larger, &Transfer::host);
}

}  // namespace

void watch_target_tasks(const LoadedObject& object) {
  if (!redirect(object, "__kmpc_omp_target_task_alloc", allocate_target_task)) return;
  redirect(object, "__kmpc_omp_task", submit_task);
  redirect(object, "__kmpc_omp_task_with_deps", submit_dependent_task);
}

DirectiveCall origin_of(DirectiveCall deferred) {
  return running_task != nullptr ? running_task->origin : deferred;
}

void use_kept_descriptors(Device& device, const clang::MapArrays& maps) {
  if (running_task == nullptr) return;
  for (KeptDescriptor& kept : running_task->descriptors) {
    if (!stands_alone(device, maps, kept.original)) continue;
    const auto move = [&](void*& pointer) {
      const HostAddress address = host_address(pointer);
      if (kept.original.contains(address))
        pointer = to_pointer(host_address(kept.copy.data()) + (address - kept.original.begin));
    };
    for (std::uint32_t index = 0; index < maps.count; ++index) {
      if ((maps.types[index] & clang::map_bit::literal) != 0) continue;
      move(maps.bases[index]);
      move(maps.begins[index]);
    }
  }
}

}  // namespace ferry::flang
