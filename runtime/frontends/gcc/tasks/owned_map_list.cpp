#include "runtime/frontends/gcc/tasks/owned_map_list.hpp"

#include <cstring>

#include "runtime/frontends/abi/gcc_dependences.hpp"
#include "runtime/source/peek.hpp"
#include "runtime/source/stack_frames.hpp"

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

/// A component's descriptor has to stay with the rest of its object.
bool is_component(const MapList& maps, std::size_t index) {
  for (std::size_t other = 0; other < maps.count; ++other) {
    const bool holds_it = maps.kind(other) == MapKind::structure
                              ? other < index && index <= other + maps.sizes[other]
                              : maps.range(other).contains(maps.range(index)) &&
                                    !maps.sets_pointer(other) && !maps.attaches_or_detaches(other);
    if (other != index && holds_it) return true;
  }
  return false;
}

}  // namespace

OwnedMapList::OwnedMapList(const MapList& maps, Device* device, void** depend)
    : addresses_(maps.addresses, maps.addresses + maps.count),
      sizes_(maps.sizes, maps.sizes + maps.count),
      kinds_(maps.kinds, maps.kinds + maps.count),
      caller_(maps.caller),
      iterated_(maps.count) {
  // One that is present is known by its address, and has a value of its own on the device.
  const auto dies_with_frame = [&](std::size_t index) {
    const HostAddress address = host_address(maps.addresses[index]);
    return device != nullptr && own_stack().contains(address) &&
           !device->present().find(HostRange{address});
  };
  const auto is_pointer = [&](std::size_t index) {
    if (index == maps.count) return false;
    // With `always`, that is the kind of the pointer in an array's descriptor.
    return maps.kind(index) == MapKind::pointer ||
           (maps.kind(index) == MapKind::always_pointer && index > 0 &&
            maps.kind(index - 1) == MapKind::descriptor && !is_component(maps, index - 1));
  };
  for (std::size_t index = 0; index < maps.count; ++index) {
    if (addresses_[index] == nullptr) continue;
    const HostRange range = maps.range(index);
    if (maps.has_iterator(index)) {
      iterated_[index] = true;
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
    } else if (maps.attaches_or_detaches(index) && own_stack().contains(range.begin)) {
      attached_.emplace_back(index, range.begin);
      keep(index, pointer_bytes, pointer_bytes);
    }
  }
}

MapList OwnedMapList::list() {
  // An earlier task may have mapped such a pointer since. If it has another value, its frame has
  // ended, and the place may belong to other mapped data.
  for (const auto& [index, slot] : attached_) {
    if (peek_address(slot) == *static_cast<const HostAddress*>(addresses_[index]))
      addresses_[index] = to_pointer(slot);
  }
  return {addresses_.size(), addresses_.data(), sizes_.data(), kinds_.data(), caller_, &iterated_};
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
