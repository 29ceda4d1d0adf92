// One decoded instruction. PTX's many forms are lowered to few operations: vectors become their
// elements, every address is generic, and modifiers such as .ftz become steps of their own.
#pragma once

#include <array>
#include <cstdint>

namespace virtual_gpu::ptx {

/// PTX's untyped .bN count as unsigned.
enum class Type : std::uint8_t { u8, u16, u32, u64, s8, s16, s32, s64, f16, f32, f64, pred };

constexpr unsigned bytes_of(Type type) {
  constexpr std::array<unsigned, 12> sizes{1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, 1};
  return sizes[static_cast<unsigned>(type)];
}
constexpr bool is_float(Type type) { return type >= Type::f16 && type <= Type::f64; }
constexpr bool is_signed(Type type) { return type >= Type::s8 && type <= Type::s64; }
constexpr bool is_integer(Type type) { return type <= Type::s64; }

/// The top bits of a generic address say which memory it is in. The host's addresses have none.
enum class Window : std::uint8_t { global, shared, local, code };
constexpr unsigned window_shift = 48;
constexpr std::uint64_t base_of(Window window) {
  return static_cast<std::uint64_t>(window) << window_shift;
}
constexpr bool is_in(Window window, std::uint64_t address) {
  return address >> window_shift == static_cast<std::uint64_t>(window);
}

/// Operands are listed with the result first.
enum class Opcode : std::uint8_t {
  // On integers and floats.
  add,
  subtract,
  multiply,
  multiply_add,
  divide,
  absolute,
  negate,
  minimum,
  maximum,
  // Comparisons set a predicate, inverted if that operand is negated.
  less,
  less_or_equal,
  equal,
  less_or_greater,
  ordered,
  // On integers.
  multiply_high,
  multiply_wide,
  remainder,
  add_with_carry,        ///< result, a, b, carry in, carry out
  subtract_with_borrow,  ///< Likewise.
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  funnel_left,   ///< result, low, high, count
  funnel_right,  ///< Likewise.
  count_ones,
  count_leading_zeros,
  reverse_bits,
  extract_field,  ///< result, value, position, length
  insert_field,   ///< result, field, value, position, length
  permute_bytes,
  // On floats.
  square_root,
  reciprocal_root,
  sine,
  cosine,
  hyperbolic_tangent,
  power_of_two,
  binary_logarithm,
  copy_sign,
  round_to_integral,
  flush_subnormal,
  clamp_to_unit,
  classify,  ///< Sets a predicate if the value's FloatClass is among the bits of `immediate`.
  // Moves.
  extract,  ///< The value of `type` at bit `immediate`; with 0, a plain move.
  insert,   ///< The reverse: the result's other bits stay.
  join,     ///< result, low, high: `type` is that of the halves.
  select,   ///< result, if true, if false, predicate
  convert,
  predicate_and,
  predicate_or,
  predicate_xor,
  // Memory: value, address. `immediate` is added to the address.
  load,
  store,
  atomic,  ///< result, address, operand, second operand; `variant` is an Atomic.
  fence,
  // The thread's own state.
  special,        ///< `variant` is a Special.
  local_address,  ///< The frame's local memory, plus `immediate`.
  allocate_local,
  save_stack,
  restore_stack,
  check_soft_stack,
  pause,
  // These need the whole warp or block.
  branch,  ///< To instruction `immediate`.
  call,    ///< `immediate` is the call site, and operand 1 the callee's address if that has none.
  leave,
  exit,
  barrier,       ///< result, barrier, threads or 0, predicate; `variant` is a Barrier.
  warp_barrier,  ///< Operand 4 is the lanes that take part, here and in the next two.
  shuffle,       ///< result, value, lane, bounds, members, in bounds; `variant` is a Shuffle.
  vote,          ///< result, predicate; `variant` is a Vote.
  trap,
  unknown,  ///< `immediate` indexes Module::unknown_instructions.
};

constexpr bool touches_memory(Opcode opcode) {
  return opcode >= Opcode::load && opcode <= Opcode::atomic;
}

enum class Rounding : std::uint8_t { nearest, zero, down, up };
enum class Atomic : std::uint8_t {
  add,
  bit_and,
  bit_or,
  bit_xor,
  minimum,
  maximum,
  increment,
  decrement,
  exchange,
  compare_exchange
};
enum class Barrier : std::uint8_t { wait, arrive, count, all, any };
enum class Shuffle : std::uint8_t { up, down, butterfly, index };
enum class Vote : std::uint8_t { all, any, uniform, ballot };
enum FloatClass : std::uint8_t {
  zero_class = 1,
  subnormal_class = 2,
  normal_class = 4,
  infinite_class = 8,
  nan_class = 16
};
/// The first four have an axis, in `immediate`.
enum class Special : std::uint8_t {
  thread,
  block_size,
  block,
  grid_size,
  lane,
  warp,
  multiprocessor,
  multiprocessors,
  lane_bit,
  lanes_below,
  lanes_up_to,
  lanes_above,
  lanes_from,
  active_lanes,
  nanoseconds,
  dynamic_shared_bytes,
  shared_bytes
};

/// A register or a constant; or, where the operation takes one, a predicate that may be negated.
class Operand {
 public:
  /// Register 0 takes results that nobody wants. Predicate 0 is always true.
  constexpr Operand() = default;
  static constexpr Operand in_register(std::uint32_t index) { return Operand(index << 1U); }
  static constexpr Operand constant(std::uint32_t index) { return Operand(index << 1U | 1U); }
  static constexpr Operand predicate(std::uint32_t index) { return Operand(index << 1U); }

  [[nodiscard]] constexpr std::uint32_t index() const { return bits_ >> 1U; }
  [[nodiscard]] constexpr bool is_constant() const { return (bits_ & 1U) != 0; }
  [[nodiscard]] constexpr bool is_negated() const { return (bits_ & 1U) != 0; }
  constexpr Operand operator!() const { return Operand(bits_ ^ 1U); }
  constexpr bool operator==(const Operand&) const = default;

 private:
  constexpr explicit Operand(std::uint32_t bits) : bits_(bits) {}
  std::uint32_t bits_ = 0;
};

constexpr Operand always = Operand::predicate(0);
constexpr Operand unwanted_predicate = Operand::predicate(1);
constexpr unsigned members_operand = 4;

struct SourceLine {
  /// Indexes Module::files.
  std::uint32_t file = 0;
  /// 0 if it is not known.
  std::uint32_t line = 0;
};

struct Instruction {
  Opcode opcode = Opcode::trap;
  Type type = Type::u64;
  Type source_type = Type::u64;
  Rounding rounding = Rounding::nearest;
  std::uint8_t variant = 0;
  /// What an access's address must be a multiple of.
  std::uint8_t alignment = 1;
  /// A conversion between integers clamps, where it would otherwise wrap.
  bool saturates = false;
  /// An access through which threads signal to one another.
  bool is_volatile = false;
  /// An access of .b32 or .b64. GCC writes atomic stores so, and no others.
  bool is_untyped = false;
  Operand guard = always;
  std::array<Operand, 6> operands{};
  std::uint64_t immediate = 0;
  SourceLine source{};

  template <class Variant>
  [[nodiscard]] Variant as() const {
    return static_cast<Variant>(variant);
  }
};

}  // namespace virtual_gpu::ptx
