// Conversions between types.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "virtual-gpu/machine/handlers/handlers.hpp"

namespace virtual_gpu::machine {
namespace {

using ptx::Type;

template <class To, class From>
To converted(From value) {
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    using Limits = std::numeric_limits<To>;
    // PTX gives a NaN the top bit, except from single precision to 32 bits or fewer.
    if (std::isnan(value)) {
      const bool is_zero = sizeof(From) < 8 && sizeof(To) < 8;
      return is_zero ? To{0} : static_cast<To>(std::uint64_t{1} << (8 * sizeof(To) - 1));
    }
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(value);
}

template <class From>
std::uint16_t to_half(From value) {
  return std::bit_cast<std::uint16_t>(static_cast<_Float16>(static_cast<double>(value)));
}

template <class To>
To from_half(std::uint16_t bits) {
  return static_cast<To>(std::bit_cast<_Float16>(bits));
}

__int128_t exact_value(std::uint64_t bits, Type type) {
  const unsigned unused = 64 - (8 * ptx::bytes_of(type));
  if (ptx::is_signed(type)) return static_cast<std::int64_t>(bits << unused) >> unused;
  return bits << unused >> unused;
}

void convert_saturating(Core& core, const ptx::Instruction& instruction, Mask lanes) {
  const bool has_sign = ptx::is_signed(instruction.type);
  const __int128_t limit = __int128_t{1}
                           << (8 * ptx::bytes_of(instruction.type) - (has_sign ? 1 : 0));
  for_each_bit(lanes, [&](unsigned lane) {
    const __int128_t value =
        exact_value(core.value(instruction.operands[1])[lane], instruction.source_type);
    core.result(instruction.operands[0])[lane] =
        static_cast<std::uint64_t>(std::clamp(value, has_sign ? -limit : 0, limit - 1));
  });
}

template <class Choose>
Handler for_number(Type type, Choose choose) {
  return ptx::is_float(type) ? for_float(type, choose) : for_integer(type, choose);
}

}  // namespace

Handler conversion_handler(const ptx::Instruction& instruction) {
  if (instruction.opcode != ptx::Opcode::convert) return nullptr;
  const Type to = instruction.type;
  const Type from = instruction.source_type;
  if (instruction.saturates && ptx::is_integer(to) && ptx::is_integer(from))
    return convert_saturating;
  if (from == Type::f16) {
    return for_float(to, []<class To>(To) -> Handler { return lanewise<from_half<To>>; });
  }
  return for_number(from, [&]<class From>(From) -> Handler {
    if (to == Type::f16) return lanewise<to_half<From>>;
    return for_number(to, []<class To>(To) -> Handler {
      if constexpr (sizeof(From) >= 4 && sizeof(To) >= 4) {
        return vectorised<lanewise<converted<To, From>>>();
      }
      return lanewise<converted<To, From>>;
    });
  });
}

}  // namespace virtual_gpu::machine
