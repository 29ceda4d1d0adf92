// A map list that outlives the frame that it came from, for a `nowait` construct.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "runtime/frontends/gcc/decoder.hpp"

namespace ferry::gcc {

/// Firstprivate values are copied now, and so are the descriptors, bounds and pointers that the
/// compiler keeps in the caller's frame. Mapped data is read when the task runs, as OpenMP says.
class OwnedMapList {
 public:
  /// `device` is null for the initial device.
  OwnedMapList(const MapList& maps, Device* device, void** depend);
  OwnedMapList(const OwnedMapList&) = delete;
  OwnedMapList& operator=(const OwnedMapList&) = delete;
  ~OwnedMapList() = default;

  /// Call it once, when the construct is carried out.
  MapList list();

 private:
  struct Value {
    HostRange original;
    HostAddress copy;
  };

  void keep(std::size_t index, std::size_t bytes, std::size_t alignment);
  void keep_pointer(std::size_t index);
  [[nodiscard]] HostAddress moved(HostAddress address) const;

  std::vector<void*> addresses_;
  std::vector<std::size_t> sizes_;
  std::vector<std::uint16_t> kinds_;
  HostAddress caller_;
  std::vector<bool> iterated_;
  std::vector<std::vector<std::byte>> storage_;
  /// The descriptors and pointers.
  std::vector<Value> moved_;
  /// The entries that attach or detach a pointer on the stack, and where that lay.
  std::vector<std::pair<std::size_t, HostAddress>> attached_;
};

}  // namespace ferry::gcc
