// Queued work, and what the program has done to order it. The work itself is long done; this is
// what another runtime, or another day, would be free to leave undone. All host threads count as
// one, so a wait on any of them ends the work for all. Guarded by its owner.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mapping/address.hpp"

namespace ferry::check {

/// They rise from 1.
using WorkId = std::uint32_t;

class WorkOrder {
 public:
  /// A library's operation that goes on after its call, such as MPI_Isend's.
  struct Request {
    const char* routine;
    /// What completes it.
    const char* wait;
  };
  struct Work {
    Site site;
    /// Nothing for an OpenMP task.
    std::optional<int> queue;
    std::vector<WorkId> follows;
    bool done = false;
    const Request* request = nullptr;
  };

  WorkId add(Work work);
  /// Null once it has been waited for.
  Work* find(WorkId id);
  [[nodiscard]] WorkId newest() const { return first_ + static_cast<WorkId>(works_.size()) - 1; }
  /// With all that it follows.
  void complete(WorkId id);
  /// Whether `earlier` is done before `later` starts. A `later` of 0 starts now, on the host's
  /// behalf.
  bool is_before(WorkId earlier, WorkId later);

  // OpenACC's numbered queues. No number to wait for means all of the device's.
  WorkId add_to_queue(const std::string& device, int number, Site site);
  void wait(const std::string& device, std::optional<int> number, std::optional<int> awaited);

 private:
  std::deque<Work> works_;
  WorkId first_ = 1;
  /// What the next work on each queue follows.
  std::map<std::string, std::map<int, std::vector<WorkId>>> tails_;
  /// The answers of `is_before` for the `later` that was last asked about.
  WorkId asked_ = 0;
  std::map<WorkId, bool> answers_;
};

}  // namespace ferry::check
