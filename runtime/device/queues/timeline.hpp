// A device's queues, and how far each has got. Progress is learnt only by waiting or asking, never
// through callbacks, and whatever finished work was holding is retired then. Guarded by the
// device's mutex.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/device/lock.hpp"
#include "runtime/device/policy.hpp"
#include "runtime/device/queues/pending_downloads.hpp"
#include "runtime/device/queues/queue.hpp"
#include "runtime/memory/arena.hpp"

namespace ferry {

class Timeline {
 public:
  enum class Among : std::uint8_t { numbered, all };

  Timeline(const Backend& backend, const Policy& policy, Arena& memory, Arena& staging)
      : backend_(backend), policy_(policy), memory_(memory), staging_(staging) {}
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;

  /// As the device closes, without the mutex: waits for every busy queue, even if one has failed.
  void let_work_finish() const noexcept;

  /// Until `give_back`, only the caller adds work to the queue.
  Queue& take(Lock& lock, QueueChoice choice);
  void give_back(Queue& queue);

  /// Gives the number a queue that serves no other. It starts empty, whatever `tail` said before.
  void dedicate(int number);
  /// From now on the user's own code may add work to the queue at any time.
  void share(Queue& queue);
  /// Gives that work a ticket, so that waits and releases take it into account.
  void account_for_foreign_work();

  [[nodiscard]] std::uint64_t last_sequence() const { return sequence_; }
  [[nodiscard]] Ticket next_ticket(const Queue& queue) const { return {queue.id, sequence_ + 1}; }
  /// Issues `next_ticket`. Other threads may wait for it, so it must be marked submitted later.
  Ticket issue(Queue& queue);
  void mark_submitted(Ticket ticket);
  void mark_completed(Ticket ticket);

  [[nodiscard]] bool is_done(Ticket ticket) const {
    return ticket.sequence == 0 || ticket.sequence <= queues_[ticket.queue]->completed;
  }
  /// Whether no queue has unfinished work, but for this one.
  [[nodiscard]] bool is_alone(const Queue& queue) const {
    return busy_.size() == (queue.busy() ? 1U : 0U);
  }
  /// Whether all that other queues have planned has reached the plugin.
  [[nodiscard]] bool others_have_submitted(const Queue& queue) const {
    return std::ranges::all_of(busy_, [&](const Queue* other) {
      return other == &queue || other->submitted == other->planned;
    });
  }
  /// The end of what a numbered queue has been given; sequence 0 if it was never used.
  [[nodiscard]] Ticket tail(int number) const;
  /// Likewise for each busy queue.
  [[nodiscard]] std::vector<Ticket> tails(Among among) const;
  /// Likewise, but with the work that other threads have planned and are still submitting.
  [[nodiscard]] std::vector<Ticket> planned() const;
  /// The kernels that should hold their mappings but have let go, and may still be running.
  [[nodiscard]] std::vector<Ticket> blocking_kernels() const;
  /// For each busy queue.
  [[nodiscard]] std::vector<PendingWork> pending() const;

  void wait(Lock& lock, Ticket ticket);
  /// Waits for the `tails`.
  void wait(Lock& lock, Among among);
  /// Also for work that other threads have planned and are still submitting. The caller must have
  /// no ticket of its own outstanding.
  void wait_until_planned_is_done(Lock& lock);
  /// Asks the plugin if need be.
  bool poll(Lock& lock, Ticket ticket);
  bool poll(Lock& lock, Among among);
  /// Holds the work of `now` back until `awaited` is done, on the device and not on the host.
  void order_after(Lock& lock, Ticket now, Ticket awaited);
  /// Likewise, behind all that a stream holds now.
  static void order_after(Lock& lock, Queue& queue, const Stream& other);

  /// Frees a block of device memory once the work up to `now` that could reach it is done.
  void release(Block& block, Ticket now);
  /// Likewise, for a block that any work planned so far could reach.
  void release(Block& block);

  PendingDownloads& downloads() { return downloads_; }

 private:
  /// The first numbers get a queue each. Later ones share a few, which only adds order.
  static constexpr std::size_t most_dedicated_queues = 64;
  /// A prime, so that numbers spread whatever their stride.
  static constexpr std::size_t overflow_queues = 61;

  Queue& add_queue(bool blocking);
  [[nodiscard]] Queue* find(int number) const;
  Queue& choose(QueueChoice choice);
  Ticket wait_until_submitted(Lock& lock, Ticket ticket);
  void advance(Ticket done);
  template <class Predicate>
  void sleep_until(Lock& lock, Predicate holds);
  void wake_sleepers() {
    if (sleepers_ > 0) changed_.notify_all();
  }

  const Backend& backend_;
  const Policy& policy_;
  Arena& memory_;
  Arena& staging_;
  std::vector<std::unique_ptr<Queue>> queues_;
  std::unordered_map<int, Queue*> numbered_;
  std::array<Queue*, overflow_queues> overflow_{};
  std::vector<Queue*> spare_blocking_;
  std::vector<Queue*> busy_;
  std::vector<Queue*> shared_;
  std::uint64_t sequence_ = 0;
  /// A queue was given back, or a ticket was submitted.
  Condition changed_;
  std::size_t sleepers_ = 0;
  std::vector<Ticket> newly_done_;
  PendingDownloads downloads_;
  std::size_t downloads_after_sweep_ = 0;
};

}  // namespace ferry
