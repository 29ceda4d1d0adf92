// Tells the observers what a submission does, and keeps the device's totals. It releases the
// device's mutex around each event. While nobody listens, a report costs a test of one flag.
#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "runtime/device/queues/submission.hpp"
#include "runtime/device/report/stopwatch.hpp"
#include "runtime/source/construct_place.hpp"

namespace ferry {

class Reporter {
 public:
  using WorkKind = event::DeviceWork::Kind;

  /// Without the mutex: reports a call's start and end, and then the work that has finished.
  class Call {
   public:
    explicit Call(Reporter& reporter, QueueChoice queue = {}, KernelIdentity kernel = {})
        : reporter_(reporter.events_.wants(Observer::Detail::calls) ? &reporter : nullptr) {
      if (reporter_ != nullptr) begin(queue, kernel.name, kernel.code);
    }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() {
      if (reporter_ != nullptr) end();
    }

   private:
    void begin(QueueChoice queue, std::string_view kernel, HostAddress code);
    void end() noexcept;

    Reporter* reporter_;
    std::chrono::steady_clock::time_point start_;
    /// That of the call around this one. Only `begin` fills it in.
    CallContext outer_context_;
  };

  explicit Reporter(const Backend& backend)
      : events_(backend.events()),
        times_work_(events_.wants(Observer::Detail::timing) && backend.abilities().stamps),
        stopwatch_(backend) {}

  /// Decides whether the submission is followed.
  void begin(Submission& submission) const { submission.plan.keeps_record = events_.is_observed(); }

  template <class What>
  void announce(Submission& submission, const What& what) const {
    if (submission.plan.keeps_record) without(submission.lock, [&] { events_.emit(what); });
  }
  /// Calls `submit` between the event and its end.
  template <class What, class Submit>
  void around(Submission& submission, const What& what, Submit submit) const {
    announce(submission, what);
    submit();
    announce(submission, event::End<What>{what});
  }
  /// Calls `submit`, and has the observers told how long the work that it adds takes.
  template <class Submit>
  void timed(Submission& submission, WorkKind kind, Submit submit) {
    // A pointer, since GCC would fill an empty optional with zeros.
    const auto lap = times_work_ ? start_lap(submission, kind) : nullptr;
    submit();
    if (lap != nullptr) stop_lap(submission, *lap);
  }

  // What the plan has changed, if it keeps a record.
  void before_copies(Submission& submission) const;
  void after_copies(Submission& submission) const;
  /// Adds the submitted work to its queue's history, and to the totals.
  void count(Submission& submission);
  void after_wait(Submission& submission) const;

  /// Without the mutex: reports the timed work that has finished.
  void collect() { stopwatch_.collect(); }
  /// Guarded by the device's mutex. The pager adds its own.
  Totals& totals() { return totals_; }

 private:
  std::unique_ptr<Stopwatch::Lap> start_lap(Submission& submission, WorkKind kind);
  void stop_lap(Submission& submission, Stopwatch::Lap& lap);
  template <class What, class Subject>
  void announce_each(Submission& submission, const std::vector<Subject>& subjects) const {
    for (const Subject& subject : subjects) announce(submission, What{subject});
  }

  const EventSource& events_;
  const bool times_work_;
  Stopwatch stopwatch_;
  Totals totals_;
};

}  // namespace ferry
