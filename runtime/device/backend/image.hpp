// One program's code and variables on a device. Destroying it takes them off again, so no queued
// work may use them by then.
#pragma once

#include <ferry/plugin.h>

#include <optional>
#include <string>
#include <vector>

#include "runtime/device/backend/backend.hpp"

namespace ferry {

class Image {
 public:
  explicit Image(const Backend& backend) : backend_(backend), device_(backend.opened()) {}
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;
  ~Image();

  /// At most once. Host code that is part of the process needs none.
  void load(const FerryImageSource& source);
  std::optional<FerryKernel*> find_kernel(const std::string& name, FerryKernelInfo& info) const;
  [[nodiscard]] std::optional<DeviceRange> find_global(const std::string& name) const;
  /// For host code: gives the variable a device value of its own, at its host address.
  void adopt_variable(HostRange variable);

 private:
  const Backend& backend_;
  const OpenDevice& device_;
  FerryImage* handle_ = nullptr;
  std::vector<HostAddress> adopted_;
};

}  // namespace ferry
