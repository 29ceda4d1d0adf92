// The graphs that are open, for what concerns them all.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

namespace ferry::graph {

class Scheduler;

/// One graph's place on the list. Its mutex keeps the graph from closing during a visit, and is
/// taken before the graph's own.
class OpenGraph {
 public:
  static std::shared_ptr<OpenGraph> add(Scheduler& scheduler);
  /// `last_use` is the end of the graph's use of the devices.
  void remove(const std::function<void()>& last_use);

  /// Before a device is shut down: see `Scheduler::leave_device`.
  static void all_leave_device(int number);
  static bool any_has_work();

 private:
  static void visit_all(const std::function<void(Scheduler&)>& visit);

  std::mutex mutex_;
  /// Null once it is closed.
  Scheduler* scheduler_ = nullptr;
};

}  // namespace ferry::graph
