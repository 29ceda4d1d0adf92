#include "runtime/frontends/gcc/data_directives.hpp"

#include <memory>
#include <optional>

#include "runtime/base/error.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/gcc/porting/declared_arrays.hpp"

namespace ferry::gcc {
namespace {

struct Region : OpenRegion {
  Region* outer = nullptr;
  QueueChoice queue;
  Site site = current_site();
  Construct construct;
  std::vector<ArrayWatch> declared_arrays;
};

// A plain pointer: the main thread's thread-local objects are destroyed before its static ones,
// whose destructors may open regions.
thread_local Region* innermost = nullptr;

}  // namespace

void move_data(Device& device, const MapList& maps, Language language, Directive directive,
               QueueChoice queue) {
  if (language == Language::openacc) DeclaredArrays::follow(device, maps, directive);
  LocalConstruct construct(maps.count);
  decode(device, maps, language, directive, *construct);
  construct->arguments.clear();
  if (directive == Directive::enter_data) return device.enter(*construct, queue);
  if (directive == Directive::exit_data) return device.exit(*construct, queue);
  device.update(*construct, queue);
}

void begin_data_region(Device* device, const MapList& maps, Language language) {
  auto region = std::make_unique<Region>();
  region->hands_back = maps.count > 0 && maps.hands_back(0);
  if (device != nullptr) {
    region->device = device->number();
    if (language == Language::openacc) {
      region->queue = QueueChoice::after_queued();
      DeclaredArrays::follow(*device, maps, Directive::data_region);
      region->declared_arrays = watch_unallocated_arrays(*device, maps);
    }
    decode(*device, maps, language, Directive::data_region, region->construct);
    device->enter(region->construct, region->queue);
    for (std::size_t index = 0; index < maps.count; ++index) {
      if (!maps.hands_back(index)) continue;
      maps.addresses[index] = to_pointer(region->construct.arguments[index].value);
      device->expose(region->construct.arguments[index].range, Device::Exposure::use_device);
    }
  }
  region->outer = innermost;
  innermost = region.release();
}

OpenRegion innermost_data_region() {
  if (innermost == nullptr) throw Error("this thread has no open data region");
  return {innermost->device, innermost->hands_back};
}

Site site_of_data_region() { return innermost == nullptr ? Site::unknown : innermost->site; }

void end_data_region() {
  const std::optional<int> number = innermost_data_region().device;
  const std::unique_ptr<Region> region(innermost);
  innermost = region->outer;
  if (!number) return;
  Device& target = device(*number);
  if (!region->declared_arrays.empty()) {
    region->declared_arrays.clear();
    DeclaredArrays::follow(target, HostRange{}, Wish::to_unmap);
  }
  target.exit(region->construct, region->queue);
}

}  // namespace ferry::gcc
