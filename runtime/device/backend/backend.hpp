// One opened device of a plugin. It turns statuses into exceptions and holds no other state, so
// any thread may use it, though never under the device's mutex.
#pragma once

#include <ferry/plugin.h>

#include <mutex>
#include <string>

#include <atomic>
#include <functional>
#include "runtime/base/lock_order.hpp"
#include "runtime/device/backend/plugin.hpp"
#include "runtime/events/event.hpp"
#include "runtime/source/site.hpp"

namespace ferry {

/// On a device's mutex. A function that takes one may release it for a while.
using Lock = std::unique_lock<std::mutex>;

class Backend {
 public:
  /// Lets the plugin prepare the calling thread once for a run of calls.
  class Batch {
   public:
    explicit Batch(const Backend& backend) : table_(backend.table()) {
      if (depth++ == 0 && table_.begin_calls != nullptr) table_.begin_calls();
    }
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch() {
      if (--depth == 0 && table_.end_calls != nullptr) table_.end_calls();
    }

   private:
    friend class Backend;

    static inline constinit thread_local int depth = 0;
    const FerryPlugin& table_;
  };

  /// `observer` may be null.
  Backend(const Plugin& plugin, int ordinal, Observer* observer);
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend();

  [[nodiscard]] const Plugin& plugin() const { return plugin_; }
  [[nodiscard]] const FerryPlugin& table() const { return plugin_.table; }
  [[nodiscard]] int ordinal() const { return ordinal_; }
  [[nodiscard]] FerryDevice* handle() const { return handle_; }
  [[nodiscard]] const FerryDeviceInfo& info() const { return info_; }
  /// "cuda:0".
  [[nodiscard]] const std::string& label() const { return label_; }
  /// Whether copies cross a bus, so that fewer and pinned ones are faster.
  [[nodiscard]] bool is_discrete() const { return info_.runs_host_code == 0; }
  [[nodiscard]] bool has_stamps() const {
    return table().create_stamp != nullptr && table().destroy_stamp != nullptr &&
           table().record_stamp != nullptr && table().stamp_interval != nullptr;
  }

  /// Throws unless the status is FERRY_OK. `action` completes "could not ...".
  void check(FerryStatus status, const char* action) const {
    if (status != FERRY_OK) fail(status, action);
  }
  [[noreturn]] void fail(FerryStatus status, const std::string& action) const;
  /// A kernel's fault shows in some later call. This lists the kernels that may be to blame.
  std::function<std::vector<std::string>()> suspects;
  /// How often it has been asked for memory.
  mutable std::atomic<std::uint64_t> allocations{0};
  /// Like `check`, but returns false for the status that is `expected` instead of success.
  [[nodiscard]] bool succeeded(FerryStatus status, FerryStatus expected, const char* action) const {
    if (status == expected) return false;
    check(status, action);
    return true;
  }

  /// For code that is not Ferry's, which must not find itself inside a run of plugin calls.
  void outside_batch(const std::function<void()>& code) const;

  [[nodiscard]] bool reports_operations() const { return detail_ != Observer::Detail::totals; }
  [[nodiscard]] bool observed() const { return reports_operations() || call_observer != nullptr; }
  [[nodiscard]] bool is_timed() const { return detail_ == Observer::Detail::timing; }
  [[nodiscard]] bool reports_calls() const { return detail_ >= Observer::Detail::calls; }
  void emit(const Event& event) const {
    if (observed()) dispatch(event);
  }
  /// For the kinds that come only with calls. `make` is called only if somebody listens.
  template <class Make>
  void emit_detail(Make make) const {
    if (reports_calls()) dispatch(make());
  }
  /// For an event that is not the doing of this thread's call.
  void tell_observer(const Event& event) const {
    if (observer_ != nullptr) observer_->observe(label_, event);
  }

 private:
  void dispatch(Event event) const;
  void tell_tool(const Event& event) const;

  const Plugin& plugin_;
  int ordinal_;
  const FerryDeviceInfo& info_;
  std::string label_;
  Observer* observer_;
  Observer::Detail detail_;
  FerryDevice* handle_ = nullptr;
};

}  // namespace ferry
