// Integer arithmetic and bits. Sums and products wrap, so they are computed without a sign.
#include <algorithm>
#include <bit>
#include <limits>

#include "virtual-gpu/machine/handlers/handlers.hpp"

namespace virtual_gpu::machine {
namespace {

using ptx::Opcode;
using std::uint32_t;
using std::uint64_t;

/// What does not depend on the upper bits of its operands, or on their sign.
struct Wrapping {
  static uint64_t add(uint64_t a, uint64_t b) { return a + b; }
  static uint64_t subtract(uint64_t a, uint64_t b) { return a - b; }
  static uint64_t multiply(uint64_t a, uint64_t b) { return a * b; }
  static uint64_t multiply_words(uint32_t a, uint32_t b) { return uint64_t{a} * b; }
  static uint64_t negate(uint64_t a) { return -a; }
  static uint64_t bit_and(uint64_t a, uint64_t b) { return a & b; }
  static uint64_t bit_or(uint64_t a, uint64_t b) { return a | b; }
  static uint64_t bit_xor(uint64_t a, uint64_t b) { return a ^ b; }
  static uint64_t shift_left(uint64_t a, uint64_t count) {
    return (a << (count & 63U)) & -static_cast<uint64_t>((count & 0xffffffc0U) == 0);
  }

  static uint64_t funnel_left(uint32_t low, uint32_t high, uint32_t count) {
    return (uint64_t{high} << 32U | low) << count >> 32U;
  }
  static uint64_t funnel_right(uint32_t low, uint32_t high, uint32_t count) {
    return (uint64_t{high} << 32U | low) >> count;
  }
  static uint32_t permute_bytes(uint32_t low, uint32_t high, uint32_t selectors) {
    uint32_t result = 0;
    for (unsigned byte = 0; byte < 4; ++byte, selectors >>= 4U) {
      auto chosen = static_cast<std::uint8_t>(funnel_right(low, high, 8 * (selectors & 7U)));
      if ((selectors & 8U) != 0) chosen = chosen >= 0x80 ? 0xff : 0;
      result |= uint32_t{chosen} << (8 * byte);
    }
    return result;
  }
};

uint64_t low_bits(unsigned count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

template <class Value>
struct Integers {
  using Unsigned = std::make_unsigned_t<Value>;
  static constexpr bool has_sign = std::is_signed_v<Value>;
  static constexpr unsigned width = 8 * sizeof(Value);

  static bool less(Value a, Value b) { return a < b; }
  static bool less_or_equal(Value a, Value b) { return a <= b; }
  static bool equal(Value a, Value b) { return a == b; }
  static bool differs(Value a, Value b) { return a != b; }
  static bool ordered(Value /*a*/, Value /*b*/) { return true; }
  static Value minimum(Value a, Value b) { return a < b ? a : b; }
  static Value maximum(Value a, Value b) { return a < b ? b : a; }
  static uint64_t absolute(Value a) { return a < Value{1} ? -to_bits(a) : to_bits(a); }

  static uint64_t multiply_wide(Value a, Value b) { return to_bits(a) * to_bits(b); }
  static uint64_t multiply_high(Value a, Value b) {
    using Wide = std::conditional_t<has_sign, __int128_t, __uint128_t>;
    return static_cast<uint64_t>(static_cast<Wide>(a) * static_cast<Wide>(b) >> width);
  }
  /// A GPU does not trap. PTX leaves the results open.
  static uint64_t divide(Value a, Value b) {
    if (b == 0) return ~uint64_t{0};
    return has_sign && to_bits(b) == ~uint64_t{0} ? -to_bits(a) : to_bits(a / b);
  }
  static uint64_t remainder(Value a, Value b) {
    if (b == 0) return to_bits(a);
    return has_sign && to_bits(b) == ~uint64_t{0} ? 0 : to_bits(a % b);
  }

  static Value shift_right(Value a, uint32_t count) {
    const auto shifted = static_cast<Value>(a >> std::min(count, width - 1));
    return has_sign || count < width ? shifted : 0;
  }
  static int count_ones(Value a) { return std::popcount(static_cast<Unsigned>(a)); }
  static int count_leading_zeros(Value a) { return std::countl_zero(static_cast<Unsigned>(a)); }
  static uint64_t reverse_bits(uint64_t a) {
    uint64_t result = 0;
    for (unsigned bit = 0; bit < width; ++bit) result = result << 1U | (a >> bit & 1U);
    return result;
  }
  static uint64_t extract_field(Value a, std::uint8_t position, std::uint8_t length) {
    const uint64_t field = to_bits(shift_right(a, position)) & low_bits(length);
    const bool is_negative = has_sign && length > 0 && (field >> std::min(length - 1, 63)) != 0;
    return is_negative ? field | ~low_bits(length) : field;
  }
  static uint64_t insert_field(uint64_t field, uint64_t a, std::uint8_t position,
                               std::uint8_t length) {
    if (position >= width) return a;
    const uint64_t mask = low_bits(length) << position;
    return (a & ~mask) | (field << position & mask);
  }

  template <bool Subtracts>
  static void with_carry(Core& core, const ptx::Instruction& instruction, Mask lanes) {
    const auto& operands = instruction.operands;
    for_each_bit(lanes, [&](unsigned lane) {
      const __uint128_t left = from_bits<Unsigned>(core.value(operands[1])[lane]);
      const __uint128_t right = __uint128_t{from_bits<Unsigned>(core.value(operands[2])[lane])} +
                                (core.value(operands[3])[lane] & 1U);
      const __uint128_t exact = Subtracts ? left - right : left + right;
      core.result(operands[0])[lane] = static_cast<uint64_t>(exact);
      core.result(operands[4])[lane] = static_cast<uint64_t>(exact >> width) & 1U;
    });
  }

  template <auto Operation>
  static Handler common() {
    if constexpr (sizeof(Value) >= 4) return vectorised<lanewise<Operation>>();
    return lanewise<Operation>;
  }

  static Handler handler(Opcode opcode) {
    switch (opcode) {
      case Opcode::less:
        return common<less>();
      case Opcode::less_or_equal:
        return common<less_or_equal>();
      case Opcode::equal:
        return common<equal>();
      case Opcode::less_or_greater:
        return common<differs>();
      case Opcode::ordered:
        return lanewise<ordered>;
      case Opcode::minimum:
        return common<minimum>();
      case Opcode::maximum:
        return common<maximum>();
      case Opcode::absolute:
        return lanewise<absolute>;
      case Opcode::multiply_wide:
        return common<multiply_wide>();
      case Opcode::multiply_high:
        return lanewise<multiply_high>;
      case Opcode::divide:
        return lanewise<divide>;
      case Opcode::remainder:
        return lanewise<remainder>;
      case Opcode::shift_right:
        return common<shift_right>();
      case Opcode::count_ones:
        return lanewise<count_ones>;
      case Opcode::count_leading_zeros:
        return lanewise<count_leading_zeros>;
      case Opcode::reverse_bits:
        return lanewise<reverse_bits>;
      case Opcode::extract_field:
        return lanewise<extract_field>;
      case Opcode::insert_field:
        return lanewise<insert_field>;
      case Opcode::add_with_carry:
        return with_carry<false>;
      case Opcode::subtract_with_borrow:
        return with_carry<true>;
      default:
        return nullptr;
    }
  }
};

}  // namespace

Handler integer_handler(const ptx::Instruction& instruction) {
  if (!ptx::is_integer(instruction.type)) return nullptr;
  switch (instruction.opcode) {
    case Opcode::add:
      return vectorised<lanewise<Wrapping::add>>();
    case Opcode::subtract:
      return vectorised<lanewise<Wrapping::subtract>>();
    case Opcode::multiply:
      return ptx::bytes_of(instruction.type) == 8
                 ? vectorised<lanewise<Wrapping::multiply>>()
                 : vectorised<lanewise<Wrapping::multiply_words>>();
    case Opcode::negate:
      return lanewise<Wrapping::negate>;
    case Opcode::bit_and:
      return vectorised<lanewise<Wrapping::bit_and>>();
    case Opcode::bit_or:
      return vectorised<lanewise<Wrapping::bit_or>>();
    case Opcode::bit_xor:
      return vectorised<lanewise<Wrapping::bit_xor>>();
    case Opcode::shift_left:
      return vectorised<lanewise<Wrapping::shift_left>>();
    case Opcode::funnel_left:
      return lanewise<Wrapping::funnel_left>;
    case Opcode::funnel_right:
      return lanewise<Wrapping::funnel_right>;
    case Opcode::permute_bytes:
      return lanewise<Wrapping::permute_bytes>;
    default:
      return for_integer(instruction.type, [&]<class Value>(Value) {
        return Integers<Value>::handler(instruction.opcode);
      });
  }
}

}  // namespace virtual_gpu::machine
