// How gfortran describes an array.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace ferry::fortran {

struct Dimension {
  /// In elements.
  std::int64_t stride;
  std::int64_t lower;
  std::int64_t upper;

  [[nodiscard]] std::size_t extent() const {
    return static_cast<std::size_t>(std::max<std::int64_t>(0, upper - lower + 1));
  }
};

/// gfortran's array descriptor, which one Dimension for each rank follows.
struct Descriptor {
  void* data;
  std::int64_t offset;
  std::size_t element_bytes;
  std::int32_t version;
  std::int8_t rank;
  std::int8_t type;
  std::int16_t attribute;
  /// The distance that a stride of one stands for.
  std::int64_t span;

  [[nodiscard]] std::span<const Dimension> dimensions() const {
    return {reinterpret_cast<const Dimension*>(this + 1), static_cast<std::size_t>(rank)};
  }
};

inline constexpr std::size_t highest_rank = 15;

/// The rank of a descriptor that has this size; 0 if none has.
constexpr std::size_t rank_for(std::size_t bytes) {
  const std::size_t rest = bytes - sizeof(Descriptor);
  return rest % sizeof(Dimension) == 0 && rest / sizeof(Dimension) <= highest_rank
             ? rest / sizeof(Dimension)
             : 0;
}

}  // namespace ferry::fortran
