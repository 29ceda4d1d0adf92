#include "runtime/device/operation/operations.hpp"

#include <utility>

namespace ferry {

Operations::Operations(const Backend& backend, const Policy& policy, DeviceMutex& mutex,
                       DataEnvironment& environment, Timeline& timeline, Milestones& milestones,
                       DeviceMemory& memory, Stager& stager, Reporter& reporter)
    : backend_(backend),
      policy_(policy),
      mutex_(mutex),
      timeline_(timeline),
      milestones_(milestones),
      memory_(memory),
      reporter_(reporter),
      refusals_(backend, environment, memory),
      paging_(Paging::make(policy, memory, milestones, stager, reporter, refusals_)),
      planning_(environment, memory, *paging_, refusals_),
      submitter_(backend, policy, memory.pool().arena().zone(), stager, reporter, *paging_),
      launcher_(backend, policy, reporter) {}

template <class Step>
void Operations::perform(QueueChoice queue, Step step) {
  const Reporter::Call call(reporter_, queue);
  perform_in_call(queue, step);
}

template <class Step>
[[gnu::always_inline]] inline void Operations::perform_in_call(QueueChoice queue,
                                                               const Step& step) {
  const Backend::Batch batch(backend_);
  Submission submission(mutex_, timeline_, queue);
  reporter_.begin(submission);
  try {
    step(submission);
    retire(submission);
  } catch (...) {
    abandon(submission);
    throw;
  }
}

void Operations::enter(Construct& construct, QueueChoice queue) {
  perform(queue, [&](Submission& submission) {
    planning_.enter(submission, construct, Scope::data);
    submission.issue("enter data");
    submitter_.submit(submission);
  });
}

void Operations::exit(const Construct& construct, QueueChoice queue) {
  perform(queue, [&](Submission& submission) {
    planning_.exit(submission, construct);
    submission.issue("exit data");
    submitter_.submit(submission);
  });
}

void Operations::update(const Construct& construct, QueueChoice queue) {
  perform(queue, [&](Submission& submission) {
    planning_.update(submission, construct);
    submission.issue("update");
    submitter_.submit(submission);
  });
}

void Operations::run(Construct& construct, const Launch& launch, QueueChoice queue) {
  const Scope scope =
      queue.kind == QueueChoice::Kind::numbered ? Scope::queued_kernel : Scope::blocking_kernel;
  const Reporter::Call call(
      reporter_, queue,
      {launch.name, host_address(reinterpret_cast<void*>(launch.request.host.function))});
  perform_in_call(queue, [&](Submission& submission) {
    submission.work.kernel = launch.name;
    Ticket kernel;
    reporter_.around(submission, event::Entry{}, [&] {
      planning_.enter(submission, construct, scope);
      submission.issue("launch");
      // A ticket of its own, so that threads that need only our uploads can go ahead.
      kernel = timeline_.issue(submission.queue);
      if (!paging_->is_active()) memory_.kept_tables().reuse(submission, construct);
      paging_->use(submission, kernel);
      submitter_.submit(submission, Reach::any);
    });

    submission.now = kernel;
    launcher_.launch(submission, launch);
    paging_->after_launch(submission);

    // It is planned while the kernel runs, so that one wait covers the downloads too.
    reporter_.around(submission, event::Exit{}, [&] {
      planning_.exit_kernel(submission, construct);
      submitter_.submit(submission);
      paging_->after_kernels_exit(submission);
    });
  });
}

void Operations::upload(Transfer transfer, QueueChoice queue) {
  perform(queue, [&](Submission& submission) {
    submission.plan.clear();
    submission.plan.uploads.push_back(transfer);
    submission.plan.writes_seen_memory = true;
    submission.issue("copy");
    submitter_.submit(submission);
  });
}

void Operations::download(Transfer transfer, QueueChoice queue) {
  perform(queue, [&](Submission& submission) {
    submission.plan.clear();
    submission.plan.downloads.push_back(transfer);
    submission.issue("copy");
    submitter_.submit(submission);
  });
}

void Operations::copy(DeviceAddress to, DeviceRange from, QueueChoice queue, const Backend* peer) {
  perform(queue, [&](Submission& submission) {
    submission.plan.clear();
    paging_->admit_copy(submission, to, from.begin);
    submission.issue(peer == nullptr ? "copy within the device" : "copy from another device");
    // As for a kernel, the copy gets a ticket of its own.
    const Ticket copy = timeline_.issue(submission.queue);
    if (!submission.plan.reach.empty()) paging_->use(submission, copy);
    submitter_.submit(submission, Reach::any);

    submission.now = copy;
    submission.queue_has_work = true;
    reporter_.timed(submission, Reporter::WorkKind::device_copy, [&] {
      reporter_.announce(submission, event::DeviceCopy{to, from});
      const Stream& stream = submission.queue.stream;
      const Unlocked unlocked(submission.lock);
      if (peer == nullptr) return stream.copy(to, from);
      stream.copy_from(*peer, to, from);
    });
    timeline_.mark_submitted(copy);
  });
}

void Operations::expose() {
  if (!policy_.notes_exposure) return;
  {
    const std::lock_guard lock(mutex_);
    planning_.expose(timeline_);
    if (submitter_.held_writes().are_complete(timeline_)) return;
  }
  settle(QueueChoice::blocking());
}

void Operations::settle(QueueChoice queue) {
  perform(queue, [&](Submission& submission) {
    submission.plan.clear();
    submission.issue("copy");
    submitter_.submit(submission, Reach::any);
  });
}

void Operations::submit_await(Submission& submission, const std::vector<Ticket>& tickets) {
  submission.plan.clear();
  submission.plan.after = tickets;
  submission.issue("wait for other queues");
  submitter_.submit(submission);
}

void Operations::await(QueueChoice queue, const std::function<std::vector<Ticket>()>& tickets) {
  perform(queue, [&](Submission& submission) { submit_await(submission, tickets()); });
}

Ticket Operations::mark(QueueChoice queue) {
  Ticket ticket;
  perform(queue, [&](Submission& submission) {
    submit_await(submission, {});
    ticket = submission.now;
    if (submission.queue_has_work) milestones_.record(submission.lock, submission.queue, ticket);
  });
  return ticket;
}

void Operations::follow(QueueChoice queue, void* stream) {
  perform(queue, [&](Submission& submission) {
    submission.issue("work of the program's own");
    submission.queue_has_work = true;
    without(submission.lock, [&] { submission.queue.stream.follow(stream); });
    timeline_.mark_submitted(submission.now);
  });
}

/// Queued work retires later, when a wait or a query shows that it is done.
void Operations::retire(Submission& submission) {
  reporter_.count(submission);
  const bool blocks = submission.choice.blocks();
  if (!submission.queue_has_work || (blocks && policy_.finishes_at_once)) {
    timeline_.mark_completed(submission.now);
  } else if (blocks || policy_.every_call_waits) {
    timeline_.wait(submission.lock, submission.now);
  }
  reporter_.after_wait(submission);
  memory_.give_back_surplus(submission.lock);
}

/// Exit handlers and tasks go on using the device.
void Operations::abandon(Submission& submission) noexcept {
  if (submission.now.sequence == 0) return;
  // A kernel has a second ticket.
  submission.now.sequence = submission.queue.planned;
  submitter_.held_writes().take_back(submission);
  memory_.kept_tables().forget(submission);
  if (planning_.undo_entry(submission)) {
    submitter_.release_blocks(submission);
    submitter_.held_writes().discard_released(submission.plan);
  }
  timeline_.mark_submitted(submission.now);
  if (submission.choice.blocks() &&
      without(submission.lock, [&] { return submission.queue.stream.try_to_wait(); }))
    timeline_.mark_completed(submission.now);
}

}  // namespace ferry
