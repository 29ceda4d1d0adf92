// A map list that outlives the frame that it came from, for a `nowait` construct.
#pragma once

#include <cstddef>
#include <cstdint>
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

  /// The kinds are a constant of the program's.
  MapList list() { return {addresses_.size(), addresses_.data(), sizes_.data(), kinds_}; }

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
  const std::uint16_t* kinds_;
  std::vector<std::vector<std::byte>> storage_;
  /// The descriptors and pointers.
  std::vector<Value> moved_;
};

}  // namespace ferry::gcc
