#include "runtime/device/launch/loaded_program.hpp"

#include <algorithm>

#include "runtime/base/error.hpp"
#include "runtime/device/device.hpp"

namespace ferry {

LoadedProgram::LoadedProgram(Device& device)
    : device_(device), turns_(device.backend()), image_(device.backend()) {}

LoadedProgram::~LoadedProgram() {
  for (const HostAddress begin : present_) device_.present().undeclare(begin);
  for (const HostAddress begin : linked_) device_.present().erase_linked_global(begin);
  for (Block* block : blocks_) device_.user_memory().free_for_image(*block);
}

Kernel LoadedProgram::kernel(const std::string& name) {
  FerryKernelInfo info{};
  if (const auto handle = image_.find_kernel(name, info)) return {name, *handle, info};
  throw Error("the code for {} lacks the kernel {}", device_.backend().label(), in_quotes(name));
}

DeviceRange LoadedProgram::global(const std::string& name) {
  if (const auto found = find_global(name)) return *found;
  throw Error("the code for {} lacks the global {}", device_.backend().label(), in_quotes(name));
}

void LoadedProgram::set_global(const std::string& name, HostRange value) {
  if (const auto found = find_global(name)) {
    device_.upload(found->begin, {value.begin, std::min(value.size, found->size)},
                   QueueChoice::blocking());
  }
}

void LoadedProgram::make_present(HostRange variable, DeviceAddress address, const void* contents) {
  // Templates and inline variables are listed by every object file that uses them.
  if (device_.present().declare({variable, address},
                                contents != nullptr ? contents : to_pointer(address)))
    present_.push_back(variable.begin);
}

void LoadedProgram::add_linked_global(const LinkedGlobal& global) {
  device_.present().add_linked_global(global);
  linked_.push_back(global.host.begin);
}

DeviceAddress LoadedProgram::allocate(std::size_t bytes) {
  Block* block = device_.user_memory().allocate_for_image(bytes);
  if (block == nullptr) {
    throw Error("out of device memory on {}: the program's globals need {} more",
                device_.backend().label(), size_text(bytes));
  }
  blocks_.push_back(block);
  return block->address;
}

DeviceRange LoadedProgram::allocate_copy(HostRange bytes) {
  if (bytes.empty()) return {};
  const DeviceAddress address = allocate(bytes.size);
  device_.upload(address, bytes, QueueChoice::blocking());
  return {address, bytes.size};
}

}  // namespace ferry
