// An ordered stream of work on a device. The timeline owns it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "mapping/plan.hpp"
#include "mapping/ticket.hpp"
#include "runtime/device/backend/stream.hpp"
#include "runtime/device/queues/work_history.hpp"

namespace ferry {

/// OpenACC's queues have the numbers from -1 up. OpenMP's count down from these.
inline constexpr int first_task_queue = -100;
inline constexpr int first_interop_queue = -200;
/// Where an operation goes, and whether its call waits for it.
struct QueueChoice {
  enum class Kind : std::uint8_t {
    /// Done when the call returns. Each such call borrows a queue, so that threads overlap.
    blocking,
    /// Likewise, but after all that the numbered queues hold: synchronous OpenACC.
    blocking_after_queued,
    numbered,
    /// Numbered too, but its kernels hold their mappings until they end, as OpenMP's tasks do.
    task,
  };
  Kind kind = Kind::blocking;
  int number = 0;

  static constexpr QueueChoice blocking() { return {}; }
  static constexpr QueueChoice after_queued() { return {Kind::blocking_after_queued}; }
  static constexpr QueueChoice numbered(int number) { return {Kind::numbered, number}; }
  static constexpr QueueChoice task(int number) { return {Kind::task, number}; }
  [[nodiscard]] constexpr bool blocks() const { return kind < Kind::numbered; }
  [[nodiscard]] constexpr std::optional<int> own_number() const {
    return blocks() ? std::nullopt : std::optional(number);
  }
};

struct Queue {
  Queue(const Backend& backend, QueueId own_id, bool blocks)
      : id(own_id), blocking(blocks), stream(backend), fence(backend) {}

  const QueueId id;
  const bool blocking;
  /// Nothing for a blocking queue, and for one that serves several numbers.
  std::optional<int> number{};

  // These belong to the thread that has taken the queue. The stream is open before any work.
  Stream stream;
  Fence fence;
  Plan plan{};

  // The rest is guarded by the device's mutex.
  bool taken = false;
  /// The newest sequence numbers that have a plan, have reached the plugin, and are known done.
  std::uint64_t planned = 0;
  std::uint64_t submitted = 0;
  std::uint64_t completed = 0;
  /// The newest kernel that has let go of mappings which it should hold until it ends.
  std::uint64_t last_exited_kernel = 0;
  /// While busy: no unfinished work of this queue has a lower number.
  std::uint64_t oldest_unfinished = 0;
  std::size_t place_among_busy = 0;

  WorkHistory history{};
  /// The launch of the operation that has the queue, until that is in the history.
  const Work* launching = nullptr;
  /// When `own_sequence` is done, so is `awaited`.
  struct Dependence {
    std::uint64_t own_sequence;
    Ticket awaited;
  };
  std::vector<Dependence> dependences{};
  /// By other queue: how much of its work this one is already behind.
  std::unordered_map<QueueId, std::uint64_t> behind{};

  [[nodiscard]] bool busy() const { return completed < planned; }
};

std::string name_of(const Queue& queue);

/// A part's own state for each queue. Ask for it under the device's mutex; it stays where it is, so
/// the thread that has taken the queue can go on using it without.
template <class State>
class PerQueue {
 public:
  State& operator[](const Queue& queue) {
    while (states_.size() <= queue.id) states_.push_back(std::make_unique<State>());
    return *states_[queue.id];
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& state : states_) visit(*state);
  }

 private:
  std::vector<std::unique_ptr<State>> states_;
};

}  // namespace ferry
