// The devices of a process. They are chosen when first asked about, and opened when first used.
#pragma once

#include <atomic>

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>

#include <vector>
#include "runtime/device/device.hpp"
#include "runtime/platform/preferences.hpp"
#include "runtime/platform/selection.hpp"

namespace ferry {

class Platform {
 public:
  /// `observer` may be null.
  Platform(Settings settings, const std::filesystem::path& plugin_directory,
           const ProgramRegistry& registry, std::unique_ptr<Observer> observer);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const PluginLoader& loader() const { return loader_; }
  Preferences& preferences() { return preferences_; }
  /// May be null.
  Observer* observer() { return observer_.get(); }

  /// It counts if the devices are yet to be chosen.
  void ask_for_gpu() { asked_for_gpu_.store(true); }
  const Plugin& plugin() { return selection().plugin; }
  int device_count() { return static_cast<int>(selection().ordinals.size()); }
  /// In a child that came too late to use any device.
  [[nodiscard]] bool is_forked() const { return is_forked_; }
  /// These two throw if there is no such device.
  const FerryDeviceInfo& info(int number);
  Device& device(int number);
  /// Null if the device is not open.
  Device* open_device(int number);

  /// Finishes the device's work and forgets all its data. No other thread may be using it.
  void shut_down(int number);
  /// Runs its destructors on the devices that have loaded it.
  void finish_program(const Program& program);
  /// Lets queued work finish and tells the observer. The devices stay usable.
  void finish();
  /// In a forked child. If the parent has opened a device, none can be used here, and none of their
  /// locks is touched.
  void after_fork();
  /// Has the observer write its files.
  void close() {
    if (observer_ != nullptr) observer_->close();
  }

 private:
  const Selection& selection() {
    const Selection* selected = selected_.load();
    return selected != nullptr ? *selected : select();
  }
  std::size_t checked(int number) {
    if (number < 0 || number >= device_count()) refuse(number);
    return static_cast<std::size_t>(number);
  }
  [[gnu::cold]] const Selection& select();
  [[noreturn]] void refuse(int number);
  [[gnu::cold]] Device& open(int number);

  Settings settings_;
  PluginLoader loader_;
  const ProgramRegistry& registry_;
  std::unique_ptr<Observer> observer_;
  std::atomic<bool> asked_for_gpu_{false};
  Preferences preferences_;
  std::atomic<bool> has_opened_{false};
  bool is_forked_ = false;

  /// Guards choosing and opening. Both are published by an atomic store, for lock-free use.
  std::mutex mutex_;
  std::optional<Selection> selection_;
  std::atomic<const Selection*> selected_{nullptr};
  std::vector<std::atomic<Device*>> devices_;
};

}  // namespace ferry
