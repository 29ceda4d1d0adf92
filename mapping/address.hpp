// Host and device addresses, as distinct types so that swapping them does not compile.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace ferry {

using HostAddress = std::uintptr_t;
enum class DeviceAddress : std::uint64_t { null = 0 };  // NOLINT(performance-enum-size)

inline HostAddress host_address(const void* pointer) {
  return reinterpret_cast<HostAddress>(pointer);
}
inline void* to_pointer(HostAddress address) { return reinterpret_cast<void*>(address); }

constexpr std::uint64_t bits(DeviceAddress address) { return static_cast<std::uint64_t>(address); }
inline DeviceAddress device_address(const void* pointer) {
  return DeviceAddress{host_address(pointer)};
}
inline void* to_pointer(DeviceAddress address) { return to_pointer(bits(address)); }

constexpr DeviceAddress operator+(DeviceAddress address, std::uint64_t offset) {
  return DeviceAddress{bits(address) + offset};
}
constexpr std::uint64_t operator-(DeviceAddress later, DeviceAddress earlier) {
  return bits(later) - bits(earlier);
}

constexpr std::uint64_t align_up(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

/// The place in the program that a call came from, in one word. runtime/source/site.hpp reads it.
enum class Site : std::uintptr_t { unknown = 0 };  // NOLINT(performance-enum-size)

/// No x86-64 process has an address at or above this, so smaller sizes add without overflow.
inline constexpr std::uint64_t address_space_bytes = std::uint64_t{1} << 57U;

template <class Address>
struct Range {
  Address begin{};
  std::size_t size = 0;

  [[nodiscard]] constexpr Address end() const { return begin + size; }
  [[nodiscard]] constexpr bool empty() const { return size == 0; }

  /// False for what a negative length turns into.
  [[nodiscard]] constexpr bool valid() const {
    return empty() || (size < address_space_bytes && begin < Address{address_space_bytes - size});
  }
  [[nodiscard]] constexpr bool contains(Address address) const {
    return begin <= address && address < end();
  }
  [[nodiscard]] constexpr bool contains(Range other) const {
    return begin <= other.begin && other.end() <= end();
  }
  [[nodiscard]] constexpr bool overlaps(Range other) const {
    return begin < other.end() && other.begin < end();
  }
  [[nodiscard]] constexpr Range hull(Range other) const {
    return between(std::min(begin, other.begin), std::max(end(), other.end()));
  }
  /// The ranges must overlap.
  [[nodiscard]] constexpr Range intersection(Range other) const {
    return between(std::max(begin, other.begin), std::min(end(), other.end()));
  }

  static constexpr Range between(Address first, Address last) { return {first, last - first}; }
  static Range of(const void* data, std::size_t bytes) {
    return {Address{host_address(data)}, bytes};
  }
  bool operator==(const Range&) const = default;
};

using HostRange = Range<HostAddress>;
using DeviceRange = Range<DeviceAddress>;

}  // namespace ferry
