// Carries a plan's uploads and patches out, and picks the way for each: in the pack, from staging
// memory, through the pipeline, or straight from the program's memory.
#pragma once

#include "runtime/device/transfer/kernel_scalars.hpp"
#include "runtime/device/transfer/pipeline.hpp"
#include "runtime/device/transfer/stager.hpp"

namespace ferry {

class Uploader {
 public:
  Uploader(const Policy& policy, const Reporter& reporter, Stager& stager, Pipeline& pipeline,
           KernelScalars& scalars)
      : policy_(policy),
        reporter_(reporter),
        stager_(stager),
        pipeline_(pipeline),
        scalars_(scalars) {}

  /// An upload from a range that a download is yet to write must follow that, and read the host in
  /// queue order. This moves those to the plan's late uploads.
  void set_late_ones_apart(Submission& submission);
  void send(Submission& submission);

 private:
  struct Packed {
    /// The plan has no other upload or patch.
    bool is_all = false;
    std::uint64_t data_bytes = 0;
  };

  Packed send_pack(Submission& submission);
  void send_one(Submission& submission, const Transfer& upload);
  void send_late_ones(Submission& submission);
  void send_captured(Submission& submission, DeviceAddress to, HostRange from);

  const Policy& policy_;
  const Reporter& reporter_;
  Stager& stager_;
  Pipeline& pipeline_;
  KernelScalars& scalars_;
};

}  // namespace ferry
