// A queued kernel's scalars, which come back only if it has changed them. This part picks them from
// a submission's copies, and queues the steps of a ScalarWatch in their place.
#pragma once

#include "runtime/device/report/reporter.hpp"
#include "runtime/device/transfer/scalar_watch.hpp"

namespace ferry {

class KernelScalars {
 public:
  KernelScalars(const Policy& policy, const Reporter& reporter)
      : policy_(policy), reporter_(reporter) {}

  /// Reads the upload's value now, if it is a scalar that can be watched.
  void watch(Submission& submission, const Transfer& upload);
  /// Likewise for those of the kernel that is about to be queued.
  void watch_kernels(Submission& submission);

  /// Null unless the copy is that of a watched scalar.
  static ScalarUse* find(const Submission& submission, const Transfer& transfer);
  /// An update reads a scalar only for an upload, and downloads it like any other data.
  static ScalarUse* find_returned(const Submission& submission, const Transfer& download) {
    return submission.scope == Scope::queued_kernel ? find(submission, download) : nullptr;
  }

  /// Queues the upload of those that are marked as sent.
  static void send(Submission& submission);
  /// Where the kernel has ended by now. A copy that does not happen races with nothing.
  void leave_unchanged_out(Submission& submission) const;
  /// Queues their return and the end of their use, unless their kernel is yet to come.
  static void finish(Submission& submission);

 private:
  const Policy& policy_;
  const Reporter& reporter_;
  ScalarWatch watch_;
};

}  // namespace ferry
