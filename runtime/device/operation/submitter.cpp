#include "runtime/device/operation/submitter.hpp"

namespace ferry {

void Submitter::submit(Submission& submission, Reach reach) {
  Plan& plan = submission.plan;
  // Other threads must learn of the downloads and releases before the mutex is first released.
  uploader_.set_late_ones_apart(submission);
  scalars_.watch_kernels(submission);
  const bool sends_held_writes = held_writes_.settle(submission, reach);
  const bool has_transfers = plan.has_transfers() || sends_held_writes;
  Downloader::claim_host_ranges(submission);
  release_blocks(submission);
  if (plan.after_blocking_kernels) {
    for (const Ticket kernel : submission.timeline.blocking_kernels()) plan.after.push_back(kernel);
  }

  reporter_.before_copies(submission);
  order(submission, has_transfers || reach == Reach::any);
  if (!plan.downloads.empty()) downloader_.leave_constants_out(submission);
  paging_.route_transfers(submission);
  if (has_transfers) {
    submission.queue_has_work = true;
    send(submission, sends_held_writes);
    scalars_.leave_unchanged_out(submission);
    if (!plan.downloads.empty()) downloader_.fetch(submission);
  }
  KernelScalars::finish(submission);
  submission.timeline.mark_submitted(submission.now);
  reporter_.after_copies(submission);
}

void Submitter::release_blocks(Submission& submission) {
  Plan& plan = submission.plan;
  for (Block* block : plan.releases) {
    if (plan.keeps_record) plan.record.freed.push_back({block->address, block->size});
    submission.timeline.release(*block, submission.now);
  }
  if (!plan.ended_standings.empty()) paging_.end_standings(plan);
}

void Submitter::order(Submission& submission, bool has_work) {
  Timeline& timeline = submission.timeline;
  if (has_work && submission.choice.kind == QueueChoice::Kind::blocking_after_queued)
    timeline.wait(submission.lock, Timeline::Among::numbered);
  for (const Ticket awaited : submission.plan.after) {
    if (awaited.queue == submission.now.queue || timeline.is_done(awaited)) continue;
    submission.queue_has_work = true;
    submission.starts_at_once = false;
    timeline.order_after(submission.lock, submission.now, awaited);
  }
}

void Submitter::send(Submission& submission, bool sends_held_writes) {
  if (sends_held_writes || submission.plan.has_uploads()) {
    reporter_.timed(submission, Reporter::WorkKind::upload, [&] {
      if (sends_held_writes) held_writes_.send(submission);
      uploader_.send(submission);
    });
  } else if (!submission.plan.patches.empty()) {
    // Arguments and pointers alone are not the program's data, so they are not timed.
    uploader_.send(submission);
  }
}

}  // namespace ferry
