#include "runtime/device/launch/loaded_program.hpp"

#include <algorithm>

#include "runtime/base/error.hpp"
#include "runtime/device/device.hpp"

namespace ferry {

LoadedProgram::LoadedProgram(Device& device)
    : device_(device), turns_(device.backend(), device.state_.timeline) {}

LoadedProgram::~LoadedProgram() {
  DeviceState& state = device_.state_;
  {
    const std::lock_guard lock(state.mutex);
    for (const HostAddress begin : present_) state.table.erase(*state.table.find(HostRange{begin}));
    for (const HostAddress begin : linked_) state.table.linked_globals().erase(begin);
    for (Block* block : blocks_) device_.release_block(*block);
  }
  const Backend& backend = device_.backend();
  for (const HostAddress begin : present_)
    backend.emit_detail([&] { return Event{.kind = Event::Kind::undeclared, .host = begin}; });
  for (const HostAddress begin : adopted_) {
    backend.table().drop_variable(backend.handle(), to_pointer(begin));
  }
  if (image_ != nullptr) backend.table().unload_image(backend.handle(), image_);
}

void LoadedProgram::load_image(const FerryImageSource& source) {
  const Backend& backend = device_.backend();
  backend.check(backend.table().load_image(backend.handle(), &source, &image_),
                "load the program's device code");
}

Kernel LoadedProgram::kernel(const std::string& name) {
  const Backend& backend = device_.backend();
  Kernel kernel{.name = name};
  kernel.info.size = sizeof kernel.info;
  const FerryStatus status = backend.table().find_kernel(backend.handle(), image_, name.c_str(),
                                                         &kernel.handle, &kernel.info);
  if (!backend.succeeded(status, FERRY_NOT_FOUND, "look a kernel up")) {
    throw Error("the code for {} lacks the kernel {}", backend.label(), in_quotes(name));
  }
  return kernel;
}

std::optional<DeviceRange> LoadedProgram::find_global(const std::string& name) {
  const Backend& backend = device_.backend();
  FerryAddress address = 0;
  std::size_t bytes = 0;
  const FerryStatus status =
      backend.table().find_global(backend.handle(), image_, name.c_str(), &address, &bytes);
  if (!backend.succeeded(status, FERRY_NOT_FOUND, "look a global up")) return {};
  return DeviceRange{DeviceAddress{address}, bytes};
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
  DeviceState& state = device_.state_;
  Lock lock(state.mutex);
  // Templates and inline variables are listed by every object file that uses them.
  if (variable.empty() || state.table.find(variable) != nullptr) return;
  state.table.place(state.table.insert(variable, Owner::image), address);
  present_.push_back(variable.begin);
  lock.unlock();
  device_.backend().emit_detail([&] {
    return Event{.kind = Event::Kind::declared,
                 .bytes = variable.size,
                 .host = variable.begin,
                 .device = address,
                 .contents = contents != nullptr ? contents : to_pointer(address)};
  });
}

void LoadedProgram::add_linked_global(const LinkedGlobal& global) {
  const std::lock_guard lock(device_.state_.mutex);
  device_.state_.table.linked_globals().add(global);
  linked_.push_back(global.host.begin);
}

void LoadedProgram::adopt_variable(HostRange variable) {
  const Backend& backend = device_.backend();
  if (backend.table().adopt_variable == nullptr || backend.table().drop_variable == nullptr) {
    throw Error("{} cannot hold the program's global variables", backend.label());
  }
  backend.check(
      backend.table().adopt_variable(backend.handle(), to_pointer(variable.begin), variable.size),
      "hold a global variable");
  adopted_.push_back(variable.begin);
}

DeviceAddress LoadedProgram::allocate(std::size_t bytes) {
  Lock lock(device_.state_.mutex);
  Block* block = device_.allocate_block(lock, bytes);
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
