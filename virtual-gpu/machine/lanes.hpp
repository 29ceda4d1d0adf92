// A register of a whole warp, and loops over its lanes that the compiler can vectorise.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

namespace virtual_gpu::machine {

constexpr unsigned warp_size = 32;

/// One bit for each lane.
using Mask = std::uint32_t;
constexpr Mask all_lanes = ~Mask{0};
constexpr Mask lane_bit(unsigned lane) { return Mask{1} << lane; }
constexpr bool has_lane(Mask lanes, unsigned lane) { return (lanes >> lane & 1U) != 0; }
constexpr unsigned first_lane(Mask lanes) { return static_cast<unsigned>(std::countr_zero(lanes)); }

/// Every register has 64 bits. A result fills them, extended by its sign if it has one, and an
/// operand is cut to its type: so operations need not know how wide a register was declared.
struct alignas(64) Lanes : std::array<std::uint64_t, warp_size> {};

template <class Value>
Value from_bits(std::uint64_t bits) {
  if constexpr (std::is_same_v<Value, float>) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  } else if constexpr (std::is_same_v<Value, double>) {
    return std::bit_cast<double>(bits);
  } else {
    return static_cast<Value>(bits);
  }
}

template <class Value>
std::uint64_t to_bits(Value value) {
  if constexpr (std::is_same_v<Value, float>) {
    return std::bit_cast<std::uint32_t>(value);
  } else if constexpr (std::is_same_v<Value, double>) {
    return std::bit_cast<std::uint64_t>(value);
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

template <class Body>
void for_each_bit(Mask lanes, Body body) {
  for (; lanes != 0; lanes &= lanes - 1) body(first_lane(lanes));
}

/// For short bodies: it has a second copy of the body for a whole warp.
template <class Body>
void for_each_lane(Mask lanes, Body body) {
  if (lanes != all_lanes) return for_each_bit(lanes, body);
  for (unsigned lane = 0; lane < warp_size; ++lane) body(lane);
}

/// Those of the lanes for which the test holds. It must be harmless in the others.
template <class Test>
Mask lanes_where(Mask lanes, Test test) {
  if (std::has_single_bit(lanes)) return test(first_lane(lanes)) ? lanes : 0;
  std::uint64_t found = 0;
  for (std::uint64_t lane = 0; lane < warp_size; ++lane) {
    found |= static_cast<std::uint64_t>(test(lane)) << lane;
  }
  return static_cast<Mask>(found) & lanes;
}

}  // namespace virtual_gpu::machine
