// The ranges that a graph's tasks use, and the dependences that follow from them. Guarded by the
// graph's mutex.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "runtime/platform/platform.hpp"
#include "runtime/tasks/task.hpp"

namespace ferry::graph {

class Regions {
 public:
  /// Without `keeps_readers`, those that are done may be forgotten.
  Regions(Platform& platform, bool keeps_readers)
      : platform_(platform), keeps_readers_(keeps_readers) {}

  /// Fills in the task's uses. Throws, and changes nothing, if a range overlaps another partly.
  void resolve(Task& task, std::span<const FerryTaskUse> uses);

  /// Calls `follow(predecessor, carries_failure)` for each task that this one must come after.
  template <class Follow>
  void order(Task& task, Follow follow) {
    for (const Use& use : task.uses) {
      if (use.region == nullptr) continue;
      if (use.reads && task.failure == nullptr) task.failure = use.region->failure;
      follow(use.region->writer, use.reads);
      if (!use.writes) continue;
      for (const TaskLink reader : use.region->readers) follow(reader, false);
    }
    record(task);
  }

  template <class Visit>
  void for_each(Visit visit) {
    for (auto& [end, region] : by_end_) visit(region);
  }
  void clear() { by_end_.clear(); }

 private:
  Region& add(HostRange range, const Task& task);
  void record(Task& task);

  Platform& platform_;
  bool keeps_readers_;
  std::map<HostAddress, Region> by_end_;
};

}  // namespace ferry::graph
