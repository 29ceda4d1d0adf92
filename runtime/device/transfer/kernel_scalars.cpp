#include "runtime/device/transfer/kernel_scalars.hpp"

#include <algorithm>

namespace ferry {
namespace {

void queue_scalar_step(Submission& submission, void (*step)(ScalarUse*)) {
  submission.queue_has_work = true;
  const Unlocked unlocked(submission.lock);
  submission.queue.stream.call(reinterpret_cast<void (*)()>(step), submission.scalars,
                               "copy a scalar");
}

}  // namespace

ScalarUse* KernelScalars::find(const Submission& submission, const Transfer& transfer) {
  ScalarUse* use = submission.scalars;
  while (use != nullptr &&
         (use->transfer.host != transfer.host || use->transfer.device != transfer.device)) {
    use = use->next;
  }
  return use;
}

void KernelScalars::watch(Submission& submission, const Transfer& upload) {
  // The plugin keeps a global's device value elsewhere than at its address.
  const bool can_watch =
      policy_.watches_scalars && submission.choice.kind == QueueChoice::Kind::numbered &&
      upload.host.size <= ScalarUse::most_bytes && bits(upload.device) != upload.host.begin;
  if (can_watch && find(submission, upload) == nullptr)
    submission.scalars = &watch_.add(upload, submission.scalars);
}

/// One that is not among the uploads was present, or has a value that is yet to be downloaded.
void KernelScalars::watch_kernels(Submission& submission) {
  if (!policy_.watches_scalars || submission.entered == nullptr ||
      submission.scope != Scope::queued_kernel)
    return;
  const std::vector<Transfer>& uploads = submission.plan.uploads;
  for (const Item& item : submission.entered->items) {
    if (!item.returns_if_changed) continue;
    const auto upload = std::ranges::find(uploads, item.range, &Transfer::host);
    if (upload != uploads.end()) watch(submission, *upload);
  }
}

void KernelScalars::send(Submission& submission) {
  queue_scalar_step(submission, ScalarWatch::send);
}

void KernelScalars::leave_unchanged_out(Submission& submission) const {
  if (!policy_.all_streams_block) return;
  std::erase_if(submission.plan.downloads, [&](const Transfer& download) {
    const ScalarUse* use = find_returned(submission, download);
    if (use == nullptr || use->has_changed()) return false;
    reporter_.announce(submission, event::Unchanged{download});
    return true;
  });
}

void KernelScalars::finish(Submission& submission) {
  if (submission.scalars == nullptr || submission.precedes_kernel()) return;
  queue_scalar_step(submission, ScalarWatch::finish);
  submission.scalars = nullptr;
}

}  // namespace ferry
