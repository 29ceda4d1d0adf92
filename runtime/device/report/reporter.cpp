#include "runtime/device/report/reporter.hpp"

#include <utility>

#include "runtime/events/range_stack.hpp"

namespace ferry {

void Reporter::Call::begin(QueueChoice queue, std::string_view kernel, HostAddress code) {
  outer_context_ = call_context;
  if (reporter_->events_.wants(Observer::Detail::contexts)) {
    const Site site = current_site();
    call_context = {site, &place_of_call(site, {kernel, code}), range_stack::current()};
  }
  reporter_->events_.emit(event::CallBegan{InEntryPoint::current_name(), queue.own_number()});
  start_ = std::chrono::steady_clock::now();
}

void Reporter::Call::end() noexcept {
  try {
    reporter_->events_.emit(event::CallEnded{InEntryPoint::current_name(),
                                             {start_, std::chrono::steady_clock::now() - start_}});
    reporter_->collect();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The program's work comes first.
  }
  call_context = outer_context_;
}

std::unique_ptr<Stopwatch::Lap> Reporter::start_lap(Submission& submission, WorkKind kind) {
  const Unlocked unlocked(submission.lock);
  return std::make_unique<Stopwatch::Lap>(stopwatch_.start(submission.queue, kind));
}

void Reporter::stop_lap(Submission& submission, Stopwatch::Lap& lap) {
  event::DeviceWork& timed = lap.work;
  if (timed.kind == WorkKind::kernel) timed.kernel = submission.work.kernel;
  if (timed.kind == WorkKind::upload) timed.bytes = submission.work.bytes_to_device;
  if (timed.kind == WorkKind::download) timed.bytes = submission.work.bytes_to_host;
  without(submission.lock, [&] { stopwatch_.stop(submission.queue, lap); });
}

void Reporter::before_copies(Submission& submission) const {
  if (!submission.plan.keeps_record) return;
  const Plan::Record& record = submission.plan.record;
  announce_each<event::Allocated>(submission, record.allocated);
  announce_each<event::Unmapped>(submission, record.replaced);
  announce_each<event::Mapped>(submission, record.mapped);
  if (events_.wants(Observer::Detail::calls))
    announce_each<event::LaunchMemory>(submission, record.launch_memory);
  announce_each<event::NotAttached>(submission, record.not_attached);
  if (events_.wants(Observer::Detail::timing)) {
    announce_each<event::HostRead>(submission, record.held_back);
    announce_each<event::HostRead>(submission, submission.plan.uploads);
  }
  for (const Transfer& upload : record.held_back) around(submission, event::Upload{upload}, [] {});
}

void Reporter::after_copies(Submission& submission) const {
  if (!submission.plan.keeps_record) return;
  const Plan::Record& record = submission.plan.record;
  announce_each<event::Attached>(submission, record.attached);
  announce_each<event::Unmapped>(submission, record.unmapped);
  announce_each<event::Freed>(submission, record.freed);
}

void Reporter::count(Submission& submission) {
  Work& work = submission.work;
  work.sequence = submission.now.sequence;
  submission.queue.history.add(work);
  if (std::exchange(submission.queue.launching, nullptr) != nullptr) ++totals_.launches;
  totals_.bytes_to_device += work.bytes_to_device;
  totals_.bytes_to_host += work.bytes_to_host;
}

void Reporter::after_wait(Submission& submission) const {
  if (events_.wants(Observer::Detail::timing) && submission.choice.blocks() &&
      submission.work.bytes_to_host > 0)
    announce_each<event::HostWritten>(submission, submission.plan.downloads);
}

}  // namespace ferry
