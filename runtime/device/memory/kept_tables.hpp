// The tables of arguments that each queue sent last. Their blocks stay allocated, so that a launch
// with the same words needs no upload. Guarded by the device's mutex.
#pragma once

#include <array>
#include <vector>

#include "runtime/device/queues/submission.hpp"

namespace ferry {

class KeptTables {
 public:
  KeptTables(const Policy& policy, Timeline& timeline) : policy_(policy), timeline_(timeline) {}

  /// If the planned launch sends nothing but a table: takes that out of the plan if the queue has
  /// its like, and keeps it otherwise.
  void reuse(Submission& submission, const Construct& construct);
  /// After a failure, when one may have been noted and not sent.
  void forget(Submission& submission);
  /// Releases all, but for those of queues that other threads have taken.
  void release_all(const Queue* own);
  [[nodiscard]] std::size_t bytes() const;

 private:
  struct Table {
    Block* block = nullptr;
    std::vector<std::uint64_t> words;
  };
  struct Recent {
    const Queue* queue = nullptr;
    std::array<Table, 32> tables{};
    std::size_t count = 0;
  };

  const Policy& policy_;
  Timeline& timeline_;
  PerQueue<Recent> recent_;
};

}  // namespace ferry
