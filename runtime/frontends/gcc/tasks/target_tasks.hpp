// `nowait` constructs whose work goes to a device at once, and runs beside the host. The device
// orders them among themselves. To libgomp each is a task that only waits for that work, so
// `taskwait`, barriers and dependent host tasks cover it.
#pragma once

#include "runtime/device/device.hpp"

namespace ferry::gcc {

class TargetTask {
 public:
  /// No host task may be ahead of it: see `clear_way_for`.
  TargetTask(Device& device, void** depend);

  /// It follows the earlier target tasks that the dependences name.
  [[nodiscard]] QueueChoice queue() const { return QueueChoice::task(number_); }
  /// Call it once the work is on the queue.
  void announce() const;

 private:
  int device_number_;
  void** depend_;
  int number_;
};

}  // namespace ferry::gcc
