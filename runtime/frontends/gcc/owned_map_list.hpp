// A map list that outlives the frame that it came from, for a `nowait` construct.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/frontends/gcc/decoder.hpp"

namespace ferry::gcc {

/// Firstprivate values are copied now. Mapped data is read when the task runs, as OpenMP says.
class OwnedMapList {
 public:
  explicit OwnedMapList(const MapList& maps);
  OwnedMapList(const OwnedMapList&) = delete;
  OwnedMapList& operator=(const OwnedMapList&) = delete;
  ~OwnedMapList() = default;

  MapList list() { return {addresses_.size(), addresses_.data(), sizes_.data(), kinds_.data()}; }

 private:
  std::vector<void*> addresses_;
  std::vector<std::size_t> sizes_;
  std::vector<std::uint16_t> kinds_;
  std::vector<std::vector<std::byte>> values_;
};

}  // namespace ferry::gcc
