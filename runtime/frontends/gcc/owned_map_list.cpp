#include "runtime/frontends/gcc/owned_map_list.hpp"

#include <cstring>

namespace ferry::gcc {

OwnedMapList::OwnedMapList(const MapList& maps)
    : addresses_(maps.addresses, maps.addresses + maps.count),
      sizes_(maps.sizes, maps.sizes + maps.count),
      kinds_(maps.kinds, maps.kinds + maps.count) {
  for (std::size_t index = 0; index < maps.count; ++index) {
    if (maps.kind(index) != MapKind::firstprivate || addresses_[index] == nullptr) continue;
    const std::size_t alignment = maps.alignment(index);
    const std::vector<std::byte>& storage = values_.emplace_back(sizes_[index] + alignment);
    void* copy = to_pointer(align_up(host_address(storage.data()), alignment));
    addresses_[index] = std::memcpy(copy, addresses_[index], sizes_[index]);
  }
}

}  // namespace ferry::gcc
