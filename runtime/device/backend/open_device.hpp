// A plugin's table with one device that it has opened. Only this folder includes it, so that every
// call to a plugin goes through a type that says what the call is for.
#pragma once

#include <ferry/plugin.h>

#include <cassert>
#include <functional>
#include <string>
#include <vector>

#include "runtime/base/lock_order.hpp"
#include "runtime/device/backend/plugin.hpp"

namespace ferry {

class OpenDevice {
 public:
  using Suspects = std::function<std::vector<std::string>()>;

  OpenDevice(const Plugin& plugin, int ordinal, const std::string& label);
  OpenDevice(const OpenDevice&) = delete;
  OpenDevice& operator=(const OpenDevice&) = delete;
  ~OpenDevice() { table().close_device(handle_); }

  /// A call may take long, and may run the program's code.
  [[nodiscard]] const FerryPlugin& table() const {
    assert(!HeldLocks::has(LockRank::device));
    return table_;
  }
  [[nodiscard]] FerryDevice* handle() const { return handle_; }

  /// Throws unless the status is FERRY_OK. `action` completes "could not ...".
  void check(FerryStatus status, const char* action) const {
    if (status != FERRY_OK) fail(status, action);
  }
  /// Like `check`, but returns false for the status that is `expected` instead of success.
  [[nodiscard]] bool succeeded(FerryStatus status, FerryStatus expected, const char* action) const {
    if (status == expected) return false;
    check(status, action);
    return true;
  }
  [[noreturn]] void fail(FerryStatus status, const std::string& action) const;
  void list_suspects_with(Suspects suspects) { suspects_ = std::move(suspects); }

 private:
  const FerryPlugin& table_;
  const std::string& label_;
  FerryDevice* handle_ = nullptr;
  Suspects suspects_;
};

}  // namespace ferry
