// Large copies between pageable memory and a GPU. A driver would stage them on one core, at a
// fraction of the bus's speed; here several threads fill or empty one pinned buffer while the
// device works on the other. The user's memory is never pinned, so it can be freed at any time.
#pragma once

#include "mapping/plan.hpp"
#include "runtime/base/crew.hpp"
#include "runtime/device/backend/backend.hpp"

namespace ferry {

/// One operation uses it at a time, without the device's mutex.
class Pipeline {
 public:
  /// Below this, waking threads costs more than it saves.
  static constexpr std::size_t least_bytes = std::size_t{4} << 20U;

  explicit Pipeline(const Backend& backend) : backend_(backend) {}
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline() { release_buffers(); }

  /// False if the copy is to go the plain way: there is no second core or no pinned memory to be
  /// had, or the program has not yet copied enough to repay the milliseconds that pinning takes.
  bool prepare(std::size_t bytes);
  /// Both wait for the queue's earlier work, and return once the copy is done.
  void upload(FerryQueue* queue, Transfer transfer);
  void download(FerryQueue* queue, Transfer transfer);

 private:
  void release_buffers();
  void wait_for(FerryQueue* queue) const;
  void send(FerryQueue* queue, DeviceRange to, const void* from) const;
  void fetch(FerryQueue* queue, void* to, DeviceRange from) const;

  const Backend& backend_;
  /// Two buffers, one after the other.
  void* buffers_ = nullptr;
  std::size_t buffer_bytes_ = 0;
  unsigned helpers_ = 0;
  bool refused_ = false;
  std::uint64_t bytes_so_far_ = 0;
  Crew crew_{Runs::ferrys_code};
};

}  // namespace ferry
