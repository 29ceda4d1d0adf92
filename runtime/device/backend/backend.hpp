// One device of a plugin, as the rest of the runtime sees it. With the other types of this folder
// it turns the plugin's table into typed calls, and statuses into exceptions. Any thread may make
// such a call, though never under the device's mutex.
#pragma once

#include <ferry/plugin.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/device/backend/backend_memory.hpp"
#include "runtime/device/backend/event_source.hpp"
#include "runtime/device/backend/plugin.hpp"

namespace ferry {

class OpenDevice;

class Backend {
 public:
  /// Lets the plugin prepare the calling thread once for a run of calls.
  class Batch {
   public:
    explicit Batch(const Backend& backend);
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch();

   private:
    const OpenDevice& device_;
  };

  /// Which of the optional calls the plugin has.
  struct Abilities {
    bool stamps;
    bool waits_for_fences;
    bool has_native_queues;
    bool follows_native_queues;
    bool pages;
    bool moves_backing;
    bool allocates_shared;
    bool copies_from_peers;
  };

  /// `observer` may be null.
  Backend(const Plugin& plugin, int ordinal, Observer* observer);
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend();

  [[nodiscard]] const Plugin& plugin() const { return plugin_; }
  [[nodiscard]] int ordinal() const { return ordinal_; }
  [[nodiscard]] const FerryDeviceInfo& info() const { return info_; }
  /// "cuda:0".
  [[nodiscard]] const std::string& label() const { return label_; }
  /// Whether copies cross a bus, so that fewer and pinned ones are faster.
  [[nodiscard]] bool is_discrete() const { return info_.runs_host_code == 0; }
  [[nodiscard]] const Abilities& abilities() const { return abilities_; }

  [[nodiscard]] const BackendMemory& memory() const { return memory_; }
  [[nodiscard]] const EventSource& events() const { return events_; }
  /// For streams, fences, stamps and images.
  [[nodiscard]] const OpenDevice& opened() const { return *device_; }

  /// A kernel's fault shows in some later call, whose error then lists the kernels to blame.
  void list_suspects_with(std::function<std::vector<std::string>()> suspects);
  /// For code that is not Ferry's, which must not find itself inside a run of plugin calls.
  void outside_batch(const std::function<void()>& code) const;

  /// Makes it the device that the vendor's libraries use on one of Ferry's threads.
  void make_current() const;
  /// Likewise on one of the program's, unless that has made a choice of its own.
  void attach_thread() const;
  /// The vendor's handles; null if there are none.
  [[nodiscard]] void* native_device() const;
  [[nodiscard]] void* native_context() const;

 private:
  const Plugin& plugin_;
  int ordinal_;
  const FerryDeviceInfo& info_;
  std::string label_;
  std::unique_ptr<OpenDevice> device_;
  Abilities abilities_;
  EventSource events_;
  BackendMemory memory_;
};

}  // namespace ferry
