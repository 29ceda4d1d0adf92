#include "runtime/frontends/gcc/owned_map_list.hpp"

#include <cstring>

#include "runtime/base/stack_frames.hpp"
#include "runtime/frontends/gcc/dependences.hpp"

namespace ferry::gcc {
namespace {

/// gfortran maps its copies of an array's bounds, where the user's scalars are firstprivate. One
/// that `defaultmap` maps instead may get its value from a task that the construct depends on.
bool is_bound(const MapList& maps, std::size_t index, void** depend) {
  if (!maps.is_implicit(index) || maps.kind(index) != MapKind::to ||
      maps.sizes[index] != sizeof(std::int64_t))
    return false;
  bool depends_on_it = false;
  for_each_dependence(depend, [&](Dependence dependence) {
    depends_on_it |= dependence.address == maps.range(index).begin;
  });
  bool has_arrays = false;
  for (std::size_t other = 0; other < maps.count; ++other)
    has_arrays |= maps.kind(other) == MapKind::pointer;
  return has_arrays && !depends_on_it;
}

}  // namespace

OwnedMapList::OwnedMapList(const MapList& maps, Device* device, void** depend)
    : addresses_(maps.addresses, maps.addresses + maps.count),
      sizes_(maps.sizes, maps.sizes + maps.count),
      kinds_(maps.kinds) {
  // One that is present is known by its address, and has a value of its own on the device.
  const auto dies_with_frame = [&](std::size_t index) {
    const HostAddress address = host_address(maps.addresses[index]);
    return device != nullptr && own_stack().contains(address) && !device->find(HostRange{address});
  };
  const auto is_pointer = [&](std::size_t index) {
    return index < maps.count && maps.kind(index) == MapKind::pointer;
  };
  for (std::size_t index = 0; index < maps.count; ++index) {
    if (addresses_[index] == nullptr) continue;
    const HostRange range = maps.range(index);
    if (maps.has_iterator(index)) {
      keep(index, sizeof(std::size_t) + maps.iterations(index).size_bytes(), sizeof(std::size_t));
    } else if (maps.kind(index) == MapKind::firstprivate ||
               (is_bound(maps, index, depend) && dies_with_frame(index))) {
      keep(index, range.size, maps.alignment(index));
    } else if (maps.kind(index) == MapKind::descriptor && is_pointer(index + 1) &&
               dies_with_frame(index)) {
      keep(index, range.size, pointer_bytes);
      moved_.push_back({range, host_address(addresses_[index])});
    } else if (is_pointer(index) && dies_with_frame(index)) {
      keep_pointer(index);
    }
  }
}

void OwnedMapList::keep(std::size_t index, std::size_t bytes, std::size_t alignment) {
  const std::vector<std::byte>& storage = storage_.emplace_back(bytes + alignment);
  void* copy = to_pointer(align_up(host_address(storage.data()), alignment));
  addresses_[index] = std::memcpy(copy, addresses_[index], bytes);
}

/// It may lie in a descriptor that has moved, or point to one.
void OwnedMapList::keep_pointer(std::size_t index) {
  const HostAddress slot = host_address(addresses_[index]);
  addresses_[index] = to_pointer(moved(slot));
  if (moved(slot) != slot) return;
  keep(index, pointer_bytes, pointer_bytes);
  auto& value = *static_cast<HostAddress*>(addresses_[index]);
  value = moved(value);
  moved_.push_back({{slot, pointer_bytes}, host_address(addresses_[index])});
}

HostAddress OwnedMapList::moved(HostAddress address) const {
  for (const auto& [original, copy] : moved_) {
    if (original.contains(address)) return copy + (address - original.begin);
  }
  return address;
}

}  // namespace ferry::gcc
