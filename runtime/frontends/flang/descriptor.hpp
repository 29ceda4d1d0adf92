// Flang's descriptor of an allocatable, a pointer or an assumed-shape array, which starts with the
// data's address. Its map entries do not say what is one, but each has a version number.
#pragma once

#include <cstdint>
#include <cstring>

#include "mapping/address.hpp"

namespace ferry::flang {

struct DescriptorHead {
  HostAddress data;
  std::uint64_t element_bytes;
  std::int32_t version;
  std::uint8_t rank;
  std::uint8_t type;
  std::uint8_t attribute;
  std::uint8_t extra;
};

/// The descriptor at the start of the readable bytes; empty if there is none.
inline HostRange descriptor_in(HostRange readable) {
  constexpr std::int32_t flangs_version = 20240719;
  constexpr std::size_t axis_bytes = 24;
  // The derived type's description, and room for a length parameter.
  constexpr std::size_t addendum_bytes = 16;
  DescriptorHead head{};
  if (readable.begin == 0 || readable.size < sizeof head) return {};
  std::memcpy(&head, to_pointer(readable.begin), sizeof head);
  const std::size_t bytes =
      sizeof head + (head.rank * axis_bytes) + ((head.extra & 1U) != 0 ? addendum_bytes : 0);
  if (head.version != flangs_version || bytes > readable.size) return {};
  return {readable.begin, bytes};
}

}  // namespace ferry::flang
