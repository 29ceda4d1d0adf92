// The queues that programs name: waiting for them, ordering them, and sharing them with the
// program's own code. No number means all of them. Each function takes the device's mutex.
#pragma once

#include <map>
#include <optional>

#include "runtime/device/operation/operations.hpp"

namespace ferry {

class NumberedQueues {
 public:
  NumberedQueues(const Backend& backend, DeviceMutex& mutex, Timeline& timeline,
                 Milestones& milestones, DeviceMemory& memory, Reporter& reporter,
                 Operations& operations)
      : backend_(backend),
        mutex_(mutex),
        timeline_(timeline),
        milestones_(milestones),
        memory_(memory),
        reporter_(reporter),
        operations_(operations) {}

  void wait(std::optional<int> number);
  bool is_idle(std::optional<int> number);
  /// Later work on `queue` starts after what `awaited` holds now.
  void order(QueueChoice queue, std::optional<int> awaited);
  /// The end of what the queue has been given. Waiting for that leaves its later work alone.
  Ticket mark(int number);
  void wait_for(Ticket ticket);

  /// Whether the number has had work, or a stream of the user's.
  bool has_queue(int number);
  /// Lets the user's own code add work to the queue. Null if the plugin has no such handle.
  void* native_queue(int number);
  /// The queue's later work goes to the user's stream. False if the plugin cannot do that.
  bool set_native_queue(int number, void* stream);

  /// Waits for Ferry's work on them, as the program exits. The user's streams may be gone by now,
  /// and a kernel that calls exit() is running on a blocking queue.
  void finish() { wait_at_end(Timeline::Among::numbered); }
  /// Also waits for other threads' blocking calls.
  void drain() { wait_at_end(Timeline::Among::all); }

 private:
  void wait_at_end(Timeline::Among among);
  void dedicate(int number);
  void catch_up_with_users_streams(std::optional<int> number);

  const Backend& backend_;
  DeviceMutex& mutex_;
  Timeline& timeline_;
  Milestones& milestones_;
  DeviceMemory& memory_;
  Reporter& reporter_;
  Operations& operations_;
  std::map<int, void*> users_streams_;
};

}  // namespace ferry
