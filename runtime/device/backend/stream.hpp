// A plugin's queues, and the marks that can be set in them. Each type owns its handle, and makes it
// only when it is first needed.
#pragma once

#include <ferry/plugin.h>

#include <chrono>
#include <optional>
#include <string_view>

#include "runtime/device/backend/backend.hpp"

namespace ferry {

/// Does its work in order. One thread at a time adds work; any may wait. Where a function takes an
/// `action`, that completes the "could not ..." of its error.
class Stream {
 public:
  explicit Stream(const Backend& backend) : device_(backend.opened()) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  void open(FerryQueueKind kind);
  [[nodiscard]] bool is_open() const { return handle_ != nullptr; }

  void upload(DeviceRange to, const void* from, const char* action = "copy to the device") const;
  void download(void* to, DeviceRange from, const char* action = "copy to the host") const;
  void copy(DeviceAddress to, DeviceRange from) const;
  /// With Abilities::copies_from_peers, from another device of the same plugin.
  void copy_from(const Backend& peer, DeviceAddress to, DeviceRange from) const;
  void launch(const FerryLaunch& request, std::string_view kernel) const;
  /// On a device that runs host code: has the stream call `function(argument)` when it gets there.
  void call(void (*function)(), const void* argument, const char* action) const;
  /// For staging memory, on a stream that has just been waited for.
  void upload_and_wait(DeviceRange to, const void* from) const;
  void download_and_wait(void* to, DeviceRange from) const;

  void wait(const char* action = "finish its work") const;
  /// For cleaning up: false if the device has failed.
  bool try_to_wait() const noexcept;
  [[nodiscard]] bool is_idle(const char* action = "finish its work") const;

  /// The vendor's handle; null if there is none.
  [[nodiscard]] void* native() const;
  /// With Abilities::follows_native_queues: its later work goes to a stream of the program's.
  void follow(void* native) const;

 private:
  friend class Fence;
  friend class Stamp;

  const OpenDevice& device_;
  FerryQueue* handle_ = nullptr;
};

/// Marks the end of the work that a stream had when it was last recorded.
class Fence {
 public:
  explicit Fence(const Backend& backend) : device_(backend.opened()) {}
  Fence(const Fence&) = delete;
  Fence& operator=(const Fence&) = delete;
  ~Fence();

  [[nodiscard]] bool was_used() const { return handle_ != nullptr; }
  void record(const Stream& stream, const char* action);
  /// The stream's later work waits for the mark, on the device. That uses the mark up.
  void hold_back(const Stream& stream, const char* action) const;
  /// With Abilities::waits_for_fences: the host waits for the mark.
  void wait() const;

 private:
  const OpenDevice& device_;
  FerryFence* handle_ = nullptr;
};

/// With Abilities::stamps: notes the device's time when a stream gets to it.
class Stamp {
 public:
  /// `action` must outlive it.
  Stamp(const Backend& backend, const char* action) : device_(backend.opened()), action_(action) {}
  Stamp(const Stamp&) = delete;
  Stamp& operator=(const Stamp&) = delete;
  ~Stamp();

  /// Makes the handle ahead of `record`, so that this is not timed.
  void prepare();
  void record(const Stream& stream);
  /// Nothing until both have been reached, or if the device has failed.
  [[nodiscard]] std::optional<std::chrono::nanoseconds> since(const Stamp& earlier) const;

 private:
  const OpenDevice& device_;
  const char* action_;
  FerryStamp* handle_ = nullptr;
};

}  // namespace ferry
