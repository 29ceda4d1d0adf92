// The second phase: orders a plan behind the work that it depends on, and has its copies carried
// out. It owns the parts that do those. Guarded by the device's mutex, which they release.
#pragma once

#include "runtime/device/operation/paging.hpp"
#include "runtime/device/transfer/downloader.hpp"
#include "runtime/device/transfer/held_writes.hpp"
#include "runtime/device/transfer/uploader.hpp"

namespace ferry {

class Submitter {
 public:
  Submitter(const Backend& backend, const Policy& policy, const Zone& zone, Stager& stager,
            Reporter& reporter, Paging& paging)
      : reporter_(reporter),
        paging_(paging),
        pipeline_(backend, policy),
        scalars_(policy, reporter),
        held_writes_(policy, zone, stager),
        uploader_(policy, reporter, stager, pipeline_, scalars_),
        downloader_(policy, reporter, zone, stager, pipeline_) {}

  /// When it returns, the plugin has all the work of the submission's ticket.
  void submit(Submission& submission, Reach reach = Reach::planned);
  /// Each is free once the work up to the submission's ticket that could reach it is done.
  void release_blocks(Submission& submission);
  HeldWrites& held_writes() { return held_writes_; }

 private:
  static void order(Submission& submission, bool has_work);
  void send(Submission& submission, bool sends_held_writes);

  Reporter& reporter_;
  Paging& paging_;
  Pipeline pipeline_;
  KernelScalars scalars_;
  HeldWrites held_writes_;
  Uploader uploader_;
  Downloader downloader_;
};

}  // namespace ferry
