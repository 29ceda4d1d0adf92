// Large copies between pageable memory and a GPU. A driver would stage them on one core, at a
// fraction of the bus's speed; here several threads fill or empty one pinned buffer while the
// device works on the other. The user's memory is never pinned, so it can be freed at any time.
#pragma once

#include "runtime/base/crew.hpp"
#include "runtime/device/queues/submission.hpp"

namespace ferry {

/// One queue has it at a time, and uses it without the device's mutex.
class Pipeline {
 public:
  /// Below this, waking threads costs more than it saves.
  static constexpr std::size_t least_bytes = std::size_t{4} << 20U;

  Pipeline(const Backend& backend, const Policy& policy) : backend_(backend), policy_(policy) {}
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline() { release_buffers(); }

  static std::size_t chunk_bytes_for(std::size_t bytes);

  /// False if the copy is to go the plain way.
  bool take(Submission& submission, std::size_t bytes);
  /// Both wait for the queue's earlier work, and return once the copy is done.
  void upload(Submission& submission, Transfer transfer);
  void download(Submission& submission, Transfer transfer);

 private:
  bool prepare(std::size_t bytes);
  void release_buffers();

  const Backend& backend_;
  const Policy& policy_;
  /// The work that last used it. Guarded by the device's mutex.
  Ticket user_;
  /// Two buffers, one after the other.
  void* buffers_ = nullptr;
  std::size_t buffer_bytes_ = 0;
  unsigned helpers_ = 0;
  bool refused_ = false;
  std::uint64_t bytes_so_far_ = 0;
  Crew crew_{Runs::ferrys_code};
};

}  // namespace ferry
