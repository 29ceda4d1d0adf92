// A program on one device: its image, and the globals that it made present. Destroying it takes
// them off the device again.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mapping/present_table.hpp"
#include "runtime/device/backend/image.hpp"
#include "runtime/device/launch/kernel_turns.hpp"
#include "runtime/device/launch/program.hpp"

namespace ferry {

class Device;

class LoadedProgram {
 public:
  explicit LoadedProgram(Device& device);
  LoadedProgram(const LoadedProgram&) = delete;
  LoadedProgram& operator=(const LoadedProgram&) = delete;
  /// No queued work may use the program any more.
  ~LoadedProgram();

  Device& device() { return device_; }
  /// For its kernels, if they cannot run side by side.
  KernelTurns& turns() { return turns_; }

  void load_image(const FerryImageSource& source) { image_.load(source); }
  /// Throws if the image lacks it.
  Kernel kernel(const std::string& name);
  std::optional<DeviceRange> find_global(const std::string& name) {
    return image_.find_global(name);
  }
  /// Throws if the image lacks it.
  DeviceRange global(const std::string& name);
  /// Writes to a global if the image has it, but no more than fits.
  void set_global(const std::string& name, HostRange value);

  /// The variable is present for as long as the program is loaded. On a device that runs host code,
  /// `contents` says where its value can be read, if not at the address.
  void make_present(HostRange variable, DeviceAddress address, const void* contents = nullptr);
  void add_linked_global(const LinkedGlobal& global);
  /// For host code: gives the variable a device value of its own, at its host address.
  void adopt_variable(HostRange variable) { image_.adopt_variable(variable); }
  /// Device memory that lives as long as the program. Throws if there is none.
  DeviceAddress allocate(std::size_t bytes);
  /// Likewise, with a copy of the bytes.
  DeviceRange allocate_copy(HostRange bytes);
  /// For something of a frontend's, if not null, that must end as the program is unloaded.
  void keep(std::shared_ptr<void> owned) {
    if (owned != nullptr) kept_.push_back(std::move(owned));
  }
  /// For destructors, which run once: before the program is unloaded, or as the process exits. Its
  /// file may be gone by then.
  void at_finish(std::function<void()> work) { at_finish_ = std::move(work); }
  void finish() {
    if (const auto work = std::exchange(at_finish_, nullptr)) work();
  }

 private:
  Device& device_;
  KernelTurns turns_;
  Image image_;
  std::vector<HostAddress> present_;
  std::vector<HostAddress> linked_;
  std::vector<Block*> blocks_;
  std::vector<std::shared_ptr<void>> kept_;
  std::function<void()> at_finish_;
};

}  // namespace ferry
