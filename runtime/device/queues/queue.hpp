// An ordered stream of work on a device. The timeline owns it.
#pragma once

#include <ferry/plugin.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include <memory>
#include "mapping/plan.hpp"
#include "mapping/ticket.hpp"
#include "runtime/device/queues/kept_tables.hpp"
#include "runtime/device/queues/work_history.hpp"
#include "runtime/memory/write_buffer.hpp"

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
  QueueId id = 0;
  bool blocking = false;
  /// Nothing for a blocking queue, and for one that serves several numbers.
  std::optional<int> number{};

  // These belong to the thread that has taken the queue. `handle` is set before any work.
  FerryQueue* handle = nullptr;
  FerryFence* fence = nullptr;
  Plan plan{};
  /// Uploads that must read the host in queue order, since a download is yet to write there.
  std::vector<Transfer> late_uploads{};
  std::vector<std::uint64_t> parameters{};
  /// Writes that were held back, and that this queue is to send.
  std::unique_ptr<WriteBuffer> taken_over = std::make_unique<WriteBuffer>();
  /// Staging memory where a blocking queue's small downloads land, and what is on its way there.
  std::byte* landing = nullptr;
  struct Arrival {
    HostRange host;
    std::size_t offset;
  };
  std::vector<Arrival> arrivals{};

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
  KeptTables kept_tables{};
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

}  // namespace ferry
