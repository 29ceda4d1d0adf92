// Carries a plan's downloads out. A GPU's driver makes its caller wait for each copy to pageable
// memory, so a blocking call lands its small ones in pinned memory, neighbours as one copy, and
// waits once for them and its kernel. A queued call must write the program's memory itself: the
// program may wait on the stream, where Ferry does not see it.
#pragma once

#include <span>
#include <vector>

#include "runtime/device/transfer/kernel_scalars.hpp"
#include "runtime/device/transfer/pipeline.hpp"
#include "runtime/device/transfer/stager.hpp"

namespace ferry {

class Downloader {
 public:
  Downloader(const Policy& policy, Reporter& reporter, const Zone& zone, Stager& stager,
             Pipeline& pipeline)
      : policy_(policy), reporter_(reporter), zone_(zone), stager_(stager), pipeline_(pipeline) {}

  /// Tells the timeline which host ranges are about to be written.
  static void claim_host_ranges(Submission& submission);
  /// Takes those out of the plan that would write to read-only memory.
  void leave_constants_out(Submission& submission) const;
  void fetch(Submission& submission);

 private:
  /// A queue's piece of staging memory, and what is on its way there.
  struct Landing {
    struct Arrival {
      HostRange host;
      std::size_t offset;
    };
    std::byte* memory = nullptr;
    std::size_t used_bytes = 0;
    std::vector<Arrival> arrivals;
  };

  Landing* landing_for(Submission& submission);
  void fetch_directly(Submission& submission, const Transfer& download);
  std::size_t fetch_to_landing(Submission& submission, Landing& landing,
                               std::span<const Transfer> downloads) const;
  static void deliver(Submission& submission, Landing& landing);

  const Policy& policy_;
  Reporter& reporter_;
  const Zone& zone_;
  Stager& stager_;
  Pipeline& pipeline_;
  PerQueue<Landing> landings_;
};

}  // namespace ferry
