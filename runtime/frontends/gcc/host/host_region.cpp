#include "runtime/frontends/gcc/host/host_region.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>
#include <span>

#include "runtime/binary/machine_code.hpp"
#include "runtime/frontends/gcc/host/named_storage.hpp"
#include "runtime/source/fatal.hpp"

namespace ferry::gcc {
namespace {

/// Shows a mapping's device value at its host address. The kernel may write to either place.
class Mirror {
 public:
  explicit Mirror(const Transfer& mapping)
      : host_(static_cast<std::byte*>(to_pointer(mapping.host.begin)), mapping.host.size),
        device_(static_cast<std::byte*>(to_pointer(mapping.device)), mapping.host.size),
        host_value_(host_.begin(), host_.end()),
        shown_(device_.begin(), device_.end()) {
    std::ranges::copy(shown_, host_.begin());
  }
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;

  ~Mirror() {
    if (!std::ranges::equal(host_, shown_)) {
      for (std::size_t index = 0; index < host_.size(); ++index) {
        if (host_[index] != shown_[index]) device_[index] = host_[index];
      }
    }
    std::ranges::copy(host_value_, host_.begin());
  }

 private:
  std::span<std::byte> host_;
  std::span<std::byte> device_;
  std::vector<std::byte> host_value_;
  std::vector<std::byte> shown_;
};

struct MirroredCall {
  Device& device;
  const Construct& construct;
  const FerryHostCall& inner;
  const std::vector<HostRange>& named;
};

/// The region may use a variable through its slot while its callees use the name.
void point_slots_at_host(const Construct& construct, const Transfer& mapping) {
  const Argument& table = construct.arguments[construct.parameters.front()];
  auto* slots = static_cast<std::uint64_t*>(to_pointer(table.value));
  for (std::uint32_t index = 0; index < table.count; ++index) {
    const DeviceAddress address{slots[index]};
    if (construct.arguments[index].kind == Argument::Kind::address &&
        DeviceRange{mapping.device, mapping.host.size}.contains(address)) {
      slots[index] = mapping.host.begin + (address - mapping.device);
    }
  }
}

void run_mirrored(void (*kernel)(void*), void* kernel_data, std::uint64_t context) {
  const auto& call = *static_cast<const MirroredCall*>(to_pointer(context));
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  std::list<Mirror> mirrors;
  fatal_on_error("a region that names static data", [&] {
    HostAddress done = 0;
    for (const HostRange range : call.named) {
      for (const Transfer& mapping : call.device.present().mappings_in(range)) {
        const bool in_place = bits(mapping.device) == mapping.host.begin;
        if (mapping.host.begin < done || in_place || is_constant(mapping.host)) continue;
        mirrors.emplace_back(mapping);
        point_slots_at_host(call.construct, mapping);
        done = mapping.host.end();
      }
    }
  });
  call.inner.wrapper(kernel, kernel_data, call.inner.context);
}

}  // namespace

std::shared_ptr<const RegionFacts> examine_region(void (*function)(void*)) {
  const HostAddress address = host_address(reinterpret_cast<void*>(function));
  const std::shared_ptr<const Origin> origin = origin_of(address);
  static std::mutex mutex;
  static auto& known = *new std::map<HostAddress, std::shared_ptr<const RegionFacts>>;
  const std::lock_guard lock(mutex);
  std::shared_ptr<const RegionFacts>& facts = known[address];
  if (facts == nullptr || facts->origin != origin) {
    facts = std::make_shared<RegionFacts>(RegionFacts{
        origin, origin->lacks_table ? named_storage(*origin, address) : std::vector<HostRange>{},
        may_call(address, "GOMP_parallel")});
  }
  return facts;
}

void run_host_region(Device& device, Construct& construct, const RegionFacts& facts,
                     const FerryHostCall& call, std::string_view name, QueueChoice queue) {
  const std::vector<HostRange>& named = facts.named;
  const auto will_be_mapped = [&](HostRange range) {
    return !device.present().mappings_in(range).empty() ||
           std::ranges::any_of(construct.items,
                               [&](const Item& item) { return item.range.overlaps(range); });
  };
  Launch launch{.name = name};
  FerryHostCall& host = launch.request.host = call;
  if (std::ranges::none_of(named, will_be_mapped)) return device.run(construct, launch, queue);

  // The mirrors read these, so they must not be evicted.
  LocalConstruct longer(construct.arguments.size());
  *longer = construct;
  longer->kept = nullptr;
  for (const HostRange range : named) {
    for (const Transfer& mapping : device.present().mappings_in(range))
      longer->add(Argument::address(mapping.host.begin, mapping.host));
  }
  const MirroredCall mirrored{device, *longer, call, named};
  host.wrapper = run_mirrored;
  host.context = host_address(&mirrored);
  device.run(*longer, launch, queue.blocks() ? queue : QueueChoice::after_queued());
}

}  // namespace ferry::gcc
