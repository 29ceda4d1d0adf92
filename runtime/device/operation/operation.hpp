// One call's way through a device: take a queue, plan under the mutex, submit without it, and wait
// if the call blocks.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "mapping/construct.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/device/launch/kernel_turns.hpp"

namespace ferry {

struct Launch {
  /// Its size and parameters are filled in from the construct.
  FerryLaunch request{};
  std::string_view name;
  Leeway leeway{};
  /// If not null, the kernel runs beside none that has the same.
  KernelTurns* turns = nullptr;
  /// If not null, the program's own code that takes the kernel's place. It gets the native queue.
  const std::function<void(const FerryLaunch&, void*)>* instead = nullptr;
};

class Operation {
 public:
  Operation(DeviceState& state, QueueChoice choice);
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  ~Operation() { state_.timeline.give_back(queue_); }

  // Call one of these, then `finish`. Each throws an Error if the planner refuses.
  void enter(Construct& construct);
  void exit(const Construct& construct);
  void update(const Construct& construct);
  void run(Construct& construct, const Launch& launch);
  void upload(Transfer transfer);
  void download(Transfer transfer);
  void copy(DeviceAddress to, DeviceRange from);
  /// Holds the queue's later work back.
  void await(const std::vector<Ticket>& tickets);
  /// Sends the queue's work to a stream of the user's, and counts what that holds as its own.
  void follow(void* stream);
  /// Completes the writes that were held back.
  void expose();
  /// Returns a ticket for all that the queue has, which can be waited for by itself.
  Ticket mark();

  void finish();
  /// Instead, after any of those has thrown: undoes an entry, and leaves no work that uses the
  /// caller's memory.
  void abandon() noexcept;

  Timeline& timeline() { return state_.timeline; }
  /// For the user's own code to add work to.
  FerryQueue* share_queue();

 private:
  [[nodiscard]] bool finishes_at_once() const {
    return choice_.blocks() && backend_.info().finishes_at_once != 0;
  }
  void plan_entry(Construct& construct, Scope scope);
  void accept(const Planner::Outcome& outcome, const Construct& construct);
  void issue(const char* action);
  void reuse_table(Construct& construct);
  void launch_kernel(const Construct& construct, const Launch& launch);
  /// Whether the work can reach device memory that the plan does not name.
  enum class Reach : std::uint8_t { planned, any };
  void submit(Reach reach = Reach::planned);
  void find_late_uploads();
  void order_after_earlier_work();
  void release_blocks();
  void undo_entry();

  // operation_events.cpp
  /// `make` gives the event, and is called only if somebody listens.
  template <class Make>
  void announce(Make make) {
    if (plan_.keeps_record) announce_now(make());
  }
  void announce_now(const Event& event);
  /// Runs `submit`, and has the observers told how long the work that it adds takes.
  template <class Submit>
  void timed(Event::Kind work, Submit submit) {
    // A pointer, since GCC would fill an empty optional with zeros.
    const auto lap = backend_.is_timed() && backend_.has_stamps() ? start_lap(work) : nullptr;
    submit();
    if (lap != nullptr) stop_lap(*lap);
  }
  std::unique_ptr<Stopwatch::Lap> start_lap(Event::Kind work);
  void stop_lap(Stopwatch::Lap& lap);
  static Event event_for(Event::Kind kind, const Transfer& transfer) {
    return {.kind = kind,
            .bytes = transfer.host.size,
            .host = transfer.host.begin,
            .device = transfer.device,
            .variable = transfer.name};
  }
  /// Runs `submit` between the two events for the transfer, and counts it.
  template <class Submit>
  void copying(Event::Kind kind, const Transfer& transfer, Submit submit) {
    (kind == Event::Kind::upload ? work_.bytes_to_device : work_.bytes_to_host) +=
        transfer.host.size;
    announce([&] { return event_for(kind, transfer); });
    submit();
    announce([&] { return event_for(kind, transfer).end(); });
  }
  void report(Event::Kind kind, const std::vector<Transfer>& changes);
  void report_before_copies();
  void report_after_copies();

  // operation_paging.cpp
  [[nodiscard]] bool is_paging() const { return pager_ != nullptr && pager_->is_tracking(); }
  void ask_for_reach(const Construct& construct);
  void admit_copy(DeviceAddress to, DeviceAddress from);
  void route_transfers();
  enum class Order : std::uint8_t { at_once, after_queue };
  bool copy_with_spill(const Transfer& transfer, Copy direction, Order order);

  // operation_held_writes.cpp
  [[nodiscard]] bool may_hold_writes() const;
  void hold_writes();
  void settle_held_writes(Reach reach);
  void send_held_writes();

  // operation_scalars.cpp
  [[nodiscard]] bool can_watch(const Transfer& upload) const;
  [[nodiscard]] ScalarWatch::Use* find_scalar(const Transfer& transfer) const;
  /// An update reads a scalar only for an upload, and downloads it like any other data.
  [[nodiscard]] ScalarWatch::Use* find_kernels_scalar(const Transfer& download) const {
    return scope_ == Scope::queued_kernel ? find_scalar(download) : nullptr;
  }
  void watch(const Transfer& upload);
  void watch_kernels_scalars();
  void queue_scalar_step(void (*step)(ScalarWatch::Use*));
  void leave_unchanged_scalars_out();

  // operation_uploads.cpp
  void send_uploads();
  void send_late_uploads();
  void send_pack();
  void send_upload(const Transfer& upload);
  void send_captured(DeviceAddress to, HostRange from);
  void upload_unlocked(DeviceAddress to, const void* from, std::size_t bytes) const;
  std::byte* stage(std::size_t bytes);

  bool is_pinned(HostRange range);
  bool take_pipeline(std::size_t bytes);

  // operation_downloads.cpp
  void fetch_downloads();
  void leave_constants_out();
  void fetch_directly(const Transfer& download);
  std::size_t fetch_to_landing(std::span<const Transfer> downloads);
  bool has_landing();
  void deliver_arrivals();
  void download_unlocked(void* to, DeviceRange from) const;

  DeviceState& state_;
  const Backend& backend_;
  Pager* pager_;
  QueueChoice choice_;
  Backend::Batch batch_;
  Lock lock_;
  Queue& queue_;
  Plan& plan_;
  Ticket now_;
  Work work_;
  /// The queue has work that nobody has waited for yet.
  bool queue_has_work_;
  /// No kernel or other queue holds this operation's copies up.
  bool starts_at_once_;
  std::size_t landed_bytes_ = 0;
  /// Its entry is in the present table, and has yet to be seen through.
  Construct* entered_ = nullptr;
  Scope scope_ = Scope::data;
  /// The scalars that it has read, until the step that ends their use is queued.
  ScalarWatch::Use* scalars_ = nullptr;
  /// The newest of the pager's fetches that the work needs.
  std::uint64_t awaited_fetch_ = 0;
};

template <class Step>
void perform(DeviceState& state, QueueChoice queue, Step step) {
  const Stopwatch::Call call(state.stopwatch, queue);
  Operation operation(state, queue);
  try {
    step(operation);
    operation.finish();
  } catch (...) {
    operation.abandon();
    throw;
  }
}

}  // namespace ferry
