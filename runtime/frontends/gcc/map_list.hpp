// The three parallel arrays of a GCC offload call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "mapping/address.hpp"

namespace ferry::gcc {

/// The low byte of a map entry's kind. The high byte is the logarithm of its alignment.
enum class MapKind : std::uint8_t {
  alloc = 0x00,
  to = 0x01,
  from = 0x02,
  tofrom = 0x03,
  pointer = 0x04,
  descriptor = 0x05,
  present = 0x06,
  remove = 0x07,
  deviceptr = 0x08,
  device_resident = 0x09,
  link = 0x0a,
  no_create = 0x0b,
  firstprivate = 0x0c,
  firstprivate_integer = 0x0d,
  use_device = 0x0e,
  zero_length = 0x0f,
  use_device_if_present = 0x10,
  always_to = 0x11,
  always_from = 0x12,
  always_tofrom = 0x13,
  release = 0x17,
  structure = 0x1c,
  always_pointer = 0x1d,
  pointer_to_zero_length = 0x1e,
  remove_zero_length = 0x1f,
  attach = 0x50,
  detach = 0x51,
  attach_zero_length = 0x52,
  unordered_structure = 0x5c,
  force_alloc = 0x80,
  force_to = 0x81,
  force_from = 0x82,
  force_tofrom = 0x83,
  always_present_to = 0x95,
  always_present_from = 0x96,
  always_present_tofrom = 0x97,
  force_detach = 0xd1,
};

struct MapList {
  std::size_t count;
  void** addresses;
  const std::size_t* sizes;
  const std::uint16_t* kinds;
  /// An address in the code that made the call, which says what compiler built it. 0 for OpenACC's
  /// data directives, which mean the same from all.
  HostAddress caller = 0;
  /// For a copy: which of the original's entries had iterators.
  const std::vector<bool>* iterated = nullptr;

  [[nodiscard]] bool is_implicit(std::size_t index) const {
    return (kinds[index] & implicit_bits) == implicit_bits;
  }
  [[nodiscard]] MapKind kind(std::size_t index) const {
    return static_cast<MapKind>(is_implicit(index) ? kinds[index] ^ implicit_bits : kinds[index]);
  }
  [[nodiscard]] bool hands_back(std::size_t index) const {
    return kind(index) == MapKind::use_device || kind(index) == MapKind::use_device_if_present;
  }
  /// The size of these two is a bias: how far the section begins from where the pointer points.
  [[nodiscard]] bool sets_pointer(std::size_t index) const {
    using enum MapKind;
    const MapKind own = kind(index);
    return own == pointer || own == always_pointer || own == pointer_to_zero_length;
  }
  [[nodiscard]] bool attaches_or_detaches(std::size_t index) const {
    using enum MapKind;
    const MapKind own = kind(index);
    return own == attach || own == attach_zero_length || own == detach || own == force_detach;
  }
  [[nodiscard]] std::uint32_t alignment(std::size_t index) const {
    return 1U << (kinds[index] >> 8U & 31U);
  }
  [[nodiscard]] HostRange range(std::size_t index) const {
    return HostRange::of(addresses[index], sizes[index]);
  }

  /// GCC 16 marks an entry with an iterator by a size of -1. Its address leads to a count, and then
  /// to an address and a size for each iteration.
  [[nodiscard]] bool has_iterator(std::size_t index) const {
    return sizes[index] == ~std::size_t{0} && leads_to_iterations(index);
  }
  [[nodiscard]] bool leads_to_iterations(std::size_t index) const;
  [[nodiscard]] std::span<const HostRange> iterations(std::size_t index) const {
    const auto* words = static_cast<const std::size_t*>(addresses[index]);
    return {reinterpret_cast<const HostRange*>(words + 1), *words};
  }
  static constexpr std::uint16_t implicit_bits = 0x60;
};

}  // namespace ferry::gcc
