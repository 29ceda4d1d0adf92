#include "runtime/device/backend/image.hpp"

#include "runtime/base/error.hpp"
#include "runtime/device/backend/open_device.hpp"

namespace ferry {

Image::~Image() {
  for (const HostAddress begin : adopted_)
    device_.table().drop_variable(device_.handle(), to_pointer(begin));
  if (handle_ != nullptr) device_.table().unload_image(device_.handle(), handle_);
}

void Image::load(const FerryImageSource& source) {
  device_.check(device_.table().load_image(device_.handle(), &source, &handle_),
                "load the program's device code");
}

std::optional<FerryKernel*> Image::find_kernel(const std::string& name,
                                               FerryKernelInfo& info) const {
  info.size = sizeof info;
  FerryKernel* kernel = nullptr;
  const FerryStatus status =
      device_.table().find_kernel(device_.handle(), handle_, name.c_str(), &kernel, &info);
  if (!device_.succeeded(status, FERRY_NOT_FOUND, "look a kernel up")) return {};
  return kernel;
}

std::optional<DeviceRange> Image::find_global(const std::string& name) const {
  FerryAddress address = 0;
  std::size_t bytes = 0;
  const FerryStatus status =
      device_.table().find_global(device_.handle(), handle_, name.c_str(), &address, &bytes);
  if (!device_.succeeded(status, FERRY_NOT_FOUND, "look a global up")) return {};
  return DeviceRange{DeviceAddress{address}, bytes};
}

void Image::adopt_variable(HostRange variable) {
  const FerryPlugin& table = device_.table();
  if (table.adopt_variable == nullptr || table.drop_variable == nullptr)
    throw Error("{} cannot hold the program's global variables", backend_.label());
  device_.check(table.adopt_variable(device_.handle(), to_pointer(variable.begin), variable.size),
                "hold a global variable");
  adopted_.push_back(variable.begin);
}

}  // namespace ferry
