// Planning and ordering.
#include "runtime/device/operation/operation.hpp"

#include <algorithm>

#include "runtime/base/error.hpp"
#include "runtime/device/operation/refusal_message.hpp"

namespace ferry {
namespace {

/// Blocks that this queue released are fair game at once: its own order protects them.
class InOrderSource final : public BlockSource {
 public:
  InOrderSource(DeviceState& state, const Queue& queue, Fit fit)
      : arena_(state.memory.arena()), pager_(state.pager.get()), queue_(queue), fit_(fit) {}

  Block* take(std::size_t bytes) override {
    return arena_.allocate_in_order(bytes, queue_.id, fit_);
  }
  bool admits(std::span<const Reached> reach) override { return pager_->admits(reach); }
  void put_back(Block& block) override {
    if (queue_.busy()) {
      arena_.release_in_order(block, {queue_.id, queue_.planned});
    } else {
      arena_.zone().free(block);
    }
  }

 private:
  Arena& arena_;
  Pager* pager_;
  const Queue& queue_;
  Fit fit_;
};

}  // namespace

Operation::Operation(DeviceState& state, QueueChoice choice)
    : state_(state),
      backend_(state.backend),
      pager_(state.pager.get()),
      choice_(choice),
      batch_(backend_),
      lock_(state.mutex),
      queue_(state.timeline.take(lock_, choice)),
      plan_(queue_.plan),
      queue_has_work_(queue_.busy()),
      starts_at_once_(!queue_has_work_) {
  plan_.keeps_record = backend_.observed();
  plan_.site = work_.site = current_site();
}

void Operation::issue(const char* action) {
  now_ = timeline().issue(queue_);
  work_.action = action;
}

void Operation::accept(const Planner::Outcome& outcome, const Construct& construct) {
  if (!outcome) return;
  if (outcome->cause == Refusal::Cause::shortfall)
    throw OutOfDeviceMemory(explain(*outcome, construct, plan_, state_, lock_));
  throw explain(*outcome, construct, plan_, state_, lock_);
}

void Operation::plan_entry(Construct& construct, Scope scope) {
  InOrderSource source(state_, queue_, scope == Scope::data ? Fit::exact : Fit::half);
  RoomMaker room(state_, &queue_);
  const auto can_retry = [&](Refusal::Cause cause) {
    if (cause == Refusal::Cause::not_resident) return room.make_resident(lock_, plan_.reach);
    return cause == Refusal::Cause::shortfall && room.make_room(lock_, plan_.missing);
  };
  Planner::Outcome outcome;
  do {
    if (pager_ != nullptr && scope != Scope::data) ask_for_reach(construct);
    outcome = state_.planner.enter(construct, scope, source, timeline().next_ticket(queue_), plan_);
  } while (outcome && can_retry(outcome->cause));
  accept(outcome, construct);
  issue(scope == Scope::data ? "enter data" : "launch");
  entered_ = &construct;
  scope_ = scope;
}

void Operation::enter(Construct& construct) {
  plan_entry(construct, Scope::data);
  submit();
}

void Operation::exit(const Construct& construct) {
  accept(state_.planner.exit(construct, Scope::data, timeline().next_ticket(queue_), plan_),
         construct);
  issue("exit data");
  submit();
}

void Operation::update(const Construct& construct) {
  accept(state_.planner.update(construct, timeline().next_ticket(queue_), plan_), construct);
  issue("update");
  submit();
}

void Operation::run(Construct& construct, const Launch& launch) {
  const bool holds_mappings = choice_.kind != QueueChoice::Kind::numbered;
  const Scope scope = holds_mappings ? Scope::blocking_kernel : Scope::queued_kernel;
  work_.kernel = launch.name;
  announce([] { return Event{.kind = Event::Kind::entry}; });
  plan_entry(construct, scope);
  // The kernel gets a ticket of its own, so that threads that need only our uploads can go ahead.
  const Ticket kernel = timeline().issue(queue_);
  if (plan_.pack_is_table && !is_paging()) reuse_table(construct);
  if (pager_ != nullptr) awaited_fetch_ = pager_->use(plan_.reach, kernel);
  submit(Reach::any);
  announce([] { return Event{.kind = Event::Kind::entry, .is_end = true}; });

  now_ = kernel;
  queue_has_work_ = true;
  if (launch.turns != nullptr) {
    launch.turns->take(lock_, queue_, kernel, [&] { launch_kernel(construct, launch); });
  } else {
    launch_kernel(construct, launch);
  }
  // A queued call returns at once, and the next one fetches while this kernel runs.
  if (is_paging() && choice_.blocks() && backend_.is_discrete()) pager_->prefetch_expected(lock_);

  announce([] { return Event{.kind = Event::Kind::exit}; });
  accept(state_.planner.exit(construct, scope, now_, plan_), construct);
  entered_ = nullptr;
  if (holds_mappings) queue_.last_exited_kernel = now_.sequence;
  submit();
  if (is_paging() && !choice_.blocks()) state_.milestones.record(lock_, queue_, now_);
  announce([] { return Event{.kind = Event::Kind::exit, .is_end = true}; });
}

/// A tool would miss the release of a table that is kept.
void Operation::reuse_table(Construct& construct) {
  const auto is_table = [](const Argument& argument) {
    return argument.kind == Argument::Kind::table && argument.count > 0;
  };
  const auto in_pack = [this](const Patch& patch) { return plan_.pack.contains(patch.device); };
  Argument& table = *std::ranges::find_if(construct.arguments, is_table);
  if (!backend_.is_discrete() || call_observer != nullptr || table.kernel_writes ||
      !std::ranges::all_of(plan_.patches, in_pack)) {
    return;
  }
  if (const Block* kept = queue_.kept_tables.find(plan_.patches)) {
    table.value = bits(kept->address);
    plan_.pack = {};
    plan_.patches.clear();
    return;
  }
  Block& block = **std::ranges::find(plan_.held, plan_.pack.begin, &Block::address);
  if (Block* oldest = queue_.kept_tables.keep(block, plan_.patches))
    plan_.releases.push_back(oldest);
}

void Operation::launch_kernel(const Construct& construct, const Launch& launch) {
  queue_.parameters.clear();
  for (const std::uint32_t index : construct.parameters) {
    queue_.parameters.push_back(construct.arguments[index].value);
  }
  FerryLaunch request = launch.request;
  request.size = sizeof request;
  request.parameters = queue_.parameters.data();
  request.parameter_count = static_cast<std::uint32_t>(queue_.parameters.size());

  Tuner::Entry* tuned = state_.tunes ? state_.tuner.choose(lock_, request, launch.leeway) : nullptr;
  const auto event = [&] {
    return Event{.kind = Event::Kind::launch,
                 .name = work_.kernel,
                 .grid = std::to_array(request.grid),
                 .block = std::to_array(request.block)};
  };
  announce(event);
  timed(Event::Kind::launch, [&] {
    if (tuned != nullptr) state_.tuner.start(lock_, *tuned, queue_.handle);
    if (!backend_.is_discrete()) {
      work_.function = host_address(request.host.function != nullptr
                                        ? reinterpret_cast<void*>(request.host.function)
                                        : request.kernel);
    }
    queue_.launching = &work_;
    if (const Unlocked unlocked(lock_); launch.instead != nullptr) {
      const auto native_queue = backend_.table().native_queue;
      backend_.outside_batch([&] {
        (*launch.instead)(request, native_queue != nullptr ? native_queue(queue_.handle) : nullptr);
      });
    } else if (const FerryStatus status = backend_.table().launch(queue_.handle, &request);
               status != FERRY_OK) {
      backend_.fail(status, "launch " + in_quotes(work_.kernel));
    }
    if (tuned != nullptr) state_.tuner.end(lock_, *tuned, queue_.handle, now_);
  });

  announce([&] { return event().end(); });
}

void Operation::upload(Transfer transfer) {
  plan_.clear();
  plan_.uploads.push_back(transfer);
  plan_.writes_seen_memory = true;
  issue("copy");
  submit();
}

void Operation::download(Transfer transfer) {
  plan_.clear();
  plan_.downloads.push_back(transfer);
  issue("copy");
  submit();
}

void Operation::copy(DeviceAddress to, DeviceRange from) {
  plan_.clear();
  if (is_paging()) admit_copy(to, from.begin);
  issue("copy within the device");
  // As for a kernel, the copy gets a ticket of its own.
  const Ticket copy = timeline().issue(queue_);
  if (!plan_.reach.empty()) awaited_fetch_ = pager_->use(plan_.reach, copy);
  submit(Reach::any);
  now_ = copy;
  queue_has_work_ = true;
  timed(Event::Kind::device_copy, [&] {
    const Unlocked unlocked(lock_);
    const Event event{.kind = Event::Kind::device_copy,
                      .bytes = from.size,
                      .host = bits(from.begin),
                      .device = to};
    backend_.emit(event);
    backend_.check(backend_.table().copy(queue_.handle, bits(to), bits(from.begin), from.size),
                   "copy within the device");
    backend_.emit(event.end());
  });
  timeline().mark_submitted(now_);
}

void Operation::await(const std::vector<Ticket>& tickets) {
  plan_.clear();
  plan_.after = tickets;
  issue("wait for other queues");
  submit();
}

void Operation::follow(void* stream) {
  issue("work of the program's own");
  queue_has_work_ = true;
  {
    const Unlocked unlocked(lock_);
    backend_.check(backend_.table().follow_native_queue(queue_.handle, stream),
                   "use the program's stream");
  }
  timeline().mark_submitted(now_);
}

void Operation::expose() {
  plan_.clear();
  issue("copy");
  submit(Reach::any);
}

Ticket Operation::mark() {
  await({});
  if (queue_has_work_) state_.milestones.record(lock_, queue_, now_);
  return now_;
}

FerryQueue* Operation::share_queue() {
  timeline().share(queue_);
  return queue_.handle;
}

/// An upload from a range that a download is yet to write must follow it, and read afterwards. If
/// that download may come to nothing, the present value is needed too.
void Operation::find_late_uploads() {
  queue_.late_uploads.clear();
  if (timeline().downloads().size() == 0) return;
  std::erase_if(plan_.uploads, [this](const Transfer& upload) {
    bool late = false;
    bool may_stay = true;
    timeline().downloads().for_each_in(upload.host, [&](const PendingDownloads::Claim& download) {
      if (timeline().is_done(download.ticket)) return;
      late = true;
      may_stay &= download.writes == Writes::if_changed && download.range == upload.host;
      plan_.after.push_back(download.ticket);
    });
    if (late) queue_.late_uploads.push_back(upload);
    if (late && may_stay) watch(upload);
    return late;
  });
}

void Operation::order_after_earlier_work() {
  if (choice_.kind != QueueChoice::Kind::blocking_after_queued) return;
  timeline().wait(lock_, Timeline::Among::numbered);
}

void Operation::release_blocks() {
  for (Block* block : plan_.releases) {
    if (plan_.keeps_record) plan_.record.freed.push_back({block->address, block->size});
    timeline().release(*block, now_);
  }
  for (const auto& [slab, standing] : plan_.ended_standings)
    pager_->change_standing(slab, standing, Standing::ordinary);
}

void Operation::submit(Reach reach) {
  // Other threads must learn of the downloads and releases before the mutex is first released.
  find_late_uploads();
  const bool precedes_kernel = entered_ != nullptr && scope_ != Scope::data;
  if (precedes_kernel && scope_ == Scope::queued_kernel) watch_kernels_scalars();
  if (backend_.is_discrete()) settle_held_writes(reach);
  const bool has_transfers =
      plan_.has_transfers() || !queue_.late_uploads.empty() || !queue_.taken_over->empty();
  for (const Transfer& download : plan_.downloads) {
    timeline().downloads().add(
        {download.host, now_,
         find_kernels_scalar(download) != nullptr ? Writes::if_changed : Writes::always});
  }
  release_blocks();
  if (plan_.after_blocking_kernels) {
    for (const Ticket kernel : timeline().blocking_kernels()) plan_.after.push_back(kernel);
  }

  if (plan_.keeps_record) report_before_copies();
  if (has_transfers || reach == Reach::any) order_after_earlier_work();
  for (const Ticket awaited : plan_.after) {
    if (awaited.queue == now_.queue || timeline().is_done(awaited)) continue;
    queue_has_work_ = true;
    starts_at_once_ = false;
    timeline().order_after(lock_, now_, awaited);
  }
  if (is_paging()) route_transfers();
  if (has_transfers) {
    queue_has_work_ = true;
    const auto send = [this] {
      if (!queue_.taken_over->empty()) send_held_writes();
      send_uploads();
    };
    // Arguments and pointers alone are not the program's data.
    if (plan_.uploads.empty() && queue_.late_uploads.empty() && queue_.taken_over->empty()) {
      if (!plan_.patches.empty()) send();
    } else {
      timed(Event::Kind::upload, send);
    }
    if (!plan_.downloads.empty()) fetch_downloads();
  }
  if (scalars_ != nullptr && !precedes_kernel) {
    queue_scalar_step(ScalarWatch::finish);
    scalars_ = nullptr;
  }
  timeline().mark_submitted(now_);
  if (plan_.keeps_record) report_after_copies();
}

void Operation::finish() {
  work_.sequence = now_.sequence;
  queue_.history.add(work_);
  state_.totals.launches += std::exchange(queue_.launching, nullptr) != nullptr ? 1U : 0U;
  state_.totals.bytes_to_device += work_.bytes_to_device;
  state_.totals.bytes_to_host += work_.bytes_to_host;
  if (!queue_has_work_ || finishes_at_once()) {
    timeline().mark_completed(now_);
  } else if (choice_.blocks() || state_.always_block) {
    timeline().wait(lock_, now_);
  }
  if (backend_.is_timed() && choice_.blocks() && work_.bytes_to_host > 0)
    report(Event::Kind::host_written, plan_.downloads);
  state_.give_back_surplus(lock_);
}

}  // namespace ferry
