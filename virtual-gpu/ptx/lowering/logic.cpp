// Bits, comparisons and selections.
#include <array>
#include <utility>

#include "virtual-gpu/ptx/lowering/lowering.hpp"

namespace virtual_gpu::ptx {
namespace {

constexpr std::uint64_t all_ones = ~std::uint64_t{0};

void emit_on_bits(const Lowering& in, Opcode opcode, Type type, std::size_t inputs) {
  require(is_integer(type), "it needs an integer type");
  in.statement.require_operands(1 + inputs);
  std::array<Operand, 4> values{};
  for (std::size_t index = 0; index < inputs; ++index)
    values.at(index) = in.source(1 + index, type);
  in.emitter.emit(opcode, type, {in.result(), values[0], values[1], values[2], values[3]});
}

template <Opcode Code, std::size_t Inputs>
void lower_on_bits(const Lowering& in) {
  emit_on_bits(in, Code, in.statement.take_type(), Inputs);
}

template <Opcode OnBits, Opcode OnPredicates>
void lower_connective(const Lowering& in) {
  const Type type = in.statement.take_type();
  if (type != Type::pred) return emit_on_bits(in, OnBits, type, 2);
  in.emitter.emit(
      OnPredicates, type,
      {in.operands.result_predicate(in.statement.term(0)), in.predicate(1), in.predicate(2)});
}

void lower_not(const Lowering& in) {
  const Type type = in.statement.take_type();
  if (type == Type::pred) {
    in.emitter.emit(Opcode::predicate_and, type,
                    {in.operands.result_predicate(in.statement.term(0)), !in.predicate(1), always});
  } else {
    in.emitter.emit(Opcode::bit_xor, Type::u64,
                    {in.result(), in.source(1, type), in.emitter.constant(all_ones)});
  }
}

void lower_is_zero(const Lowering& in) {
  const Type type = in.statement.take_type();
  require(is_integer(type), "it needs an integer type");
  Emitter& emitter = in.emitter;
  const Operand is_zero = emitter.temporary_predicate();
  emitter.emit(Opcode::equal, type, {is_zero, in.source(1, type), emitter.constant(0)});
  emitter.emit(Opcode::select, type,
               {in.result(), emitter.constant(1), emitter.constant(0), is_zero});
}

void lower_funnel_shift(const Lowering& in) {
  const bool goes_left = in.statement.require_one_of({".r", ".l"}) == 1;
  const bool clamps = in.statement.require_one_of({".wrap", ".clamp"}) == 1;
  in.statement.require_one_of({".b32"});
  const Operand count =
      in.emitter.compute(clamps ? Opcode::minimum : Opcode::bit_and, Type::u32,
                         {in.source(3, Type::u32), in.emitter.constant(clamps ? 32 : 31)});
  in.emitter.emit(goes_left ? Opcode::funnel_left : Opcode::funnel_right, Type::u32,
                  {in.result(), in.source(1, Type::u32), in.source(2, Type::u32), count});
}

/// The highest bit that differs from the sign, or all ones if there is none.
void lower_find_bit(const Lowering& in) {
  const Type type = in.statement.take_type();
  require(is_integer(type), "it needs an integer type");
  Emitter& emitter = in.emitter;
  const Operand top = emitter.constant((8 * bytes_of(type)) - 1);
  Operand value = in.source(1, type);
  if (is_signed(type)) {
    const Operand sign = emitter.compute(Opcode::shift_right, type, {value, top});
    value = emitter.compute(Opcode::bit_xor, type, {value, sign});
  }
  const Operand zeros = emitter.compute(Opcode::count_leading_zeros, type, {value});
  if (!in.statement.take(".shiftamt")) {
    emitter.emit(Opcode::subtract, Type::u32, {in.result(), top, zeros});
    return;
  }
  const Operand none = emitter.temporary_predicate();
  emitter.emit(Opcode::less, Type::u32, {none, top, zeros});
  emitter.emit(Opcode::select, Type::u32, {in.result(), emitter.constant(all_ones), zeros, none});
}

/// Compares operands 1 and 2.
void emit_comparison(const Lowering& in, Type type, Operand result) {
  struct Form {
    std::string_view name;
    Opcode opcode;
    bool swaps = false;
    bool inverts = false;
  };
  static constexpr Form forms[] = {{".eq", Opcode::equal},
                                   {".ne", Opcode::less_or_greater},
                                   {".lt", Opcode::less},
                                   {".le", Opcode::less_or_equal},
                                   {".gt", Opcode::less, true},
                                   {".ge", Opcode::less_or_equal, true},
                                   {".lo", Opcode::less},
                                   {".ls", Opcode::less_or_equal},
                                   {".hi", Opcode::less, true},
                                   {".hs", Opcode::less_or_equal, true},
                                   {".equ", Opcode::less_or_greater, false, true},
                                   {".neu", Opcode::equal, false, true},
                                   {".ltu", Opcode::less_or_equal, true, true},
                                   {".leu", Opcode::less, true, true},
                                   {".gtu", Opcode::less_or_equal, false, true},
                                   {".geu", Opcode::less, false, true},
                                   {".num", Opcode::ordered},
                                   {".nan", Opcode::ordered, false, true}};
  require(type != Type::pred, "predicates cannot be compared");
  const bool flushes = type == Type::f32 && in.statement.take(".ftz");
  std::array values{in.source(1, type), in.source(2, type)};
  for (Operand& value : values) {
    if (flushes) value = in.emitter.compute(Opcode::flush_subnormal, type, {value});
    if (type != Type::f16) continue;
    const Operand half = std::exchange(value, in.emitter.temporary());
    in.emitter.convert(value, Type::f32, half, type);
  }
  for (const Form& form : forms) {
    if (!in.statement.take(form.name)) continue;
    if (form.swaps) std::swap(values[0], values[1]);
    in.emitter.emit(form.opcode, type == Type::f16 ? Type::f32 : type,
                    {form.inverts ? !result : result, values[0], values[1]});
    return;
  }
  throw Unknown{"its comparison is not known"};
}

/// How the comparison is joined with operand 3, and that operand.
std::pair<Opcode, Operand> take_connective(const Lowering& in) {
  constexpr std::array opcodes{Opcode::predicate_and, Opcode::predicate_or, Opcode::predicate_xor};
  const std::optional<std::uint8_t> position = in.statement.take_one_of({".and", ".or", ".xor"});
  in.statement.require_operands(position ? 4 : 3);
  return {opcodes.at(position.value_or(0)), position ? in.predicate(3) : always};
}

void lower_set_predicate(const Lowering& in) {
  const Type type = in.statement.take_type();
  const auto [connective, other] = take_connective(in);
  const Group& results = in.statement.group(0);
  if (results.form != Group::Form::pair && in.statement.operand_count() == 3) {
    return emit_comparison(in, type, in.operands.result_predicate(in.statement.term(0)));
  }
  Emitter& emitter = in.emitter;
  const Operand holds = emitter.temporary_predicate();
  const Operand if_not = emitter.temporary_predicate();
  const Operand ran = emitter.temporary_predicate();
  emit_comparison(in, type, holds);
  emitter.emit(connective, Type::pred, {if_not, !holds, other});
  if (results.form != Group::Form::pair) {
    emitter.emit(connective, Type::pred,
                 {in.operands.result_predicate(in.statement.term(0)), holds, other});
    return;
  }
  // The first result may be the guard itself.
  Instruction& copy = emitter.emit(Opcode::predicate_and, Type::pred, {ran, always, always});
  copy.operands[1] = std::exchange(copy.guard, always);
  emitter.emit(connective, Type::pred,
               {in.operands.result_predicate(results.terms[0]), holds, other});
  emitter
      .emit(Opcode::predicate_and, Type::pred,
            {in.operands.result_predicate(results.terms[1]), if_not, always})
      .guard = ran;
}

void lower_set(const Lowering& in) {
  const Type result_type = in.statement.take_type();
  require(bytes_of(result_type) == 4, "its result must have 32 bits");
  const auto [connective, other] = take_connective(in);
  Emitter& emitter = in.emitter;
  const Operand holds = emitter.temporary_predicate();
  emit_comparison(in, in.statement.take_type(), holds);
  if (in.statement.operand_count() == 4)
    emitter.emit(connective, Type::pred, {holds, holds, other});
  const std::uint64_t truth =
      is_float(result_type) ? Term{.value = 1}.bits_as(Type::f32) : all_ones;
  emitter.emit(Opcode::select, result_type,
               {in.result(), emitter.constant(truth), emitter.constant(0), holds});
}

void lower_select(const Lowering& in) {
  const Type type = in.statement.take_type();
  in.emitter.emit(Opcode::select, type,
                  {in.result(), in.source(1, type), in.source(2, type), in.predicate(3)});
}

void lower_select_by_sign(const Lowering& in) {
  const Type type = in.statement.take_type();
  const Type sign_type = in.statement.require_one_of({".s32", ".f32"}) == 0 ? Type::s32 : Type::f32;
  const Operand first = in.emitter.temporary_predicate();
  in.emitter.emit(Opcode::less_or_equal, sign_type,
                  {first, in.emitter.constant(0), in.source(3, sign_type)});
  in.emitter.emit(Opcode::select, type,
                  {in.result(), in.source(1, type), in.source(2, type), first});
}

void lower_classify(const Lowering& in) {
  // PTX counts zero as normal.
  constexpr unsigned finite = zero_class | subnormal_class | normal_class;
  constexpr std::array<unsigned, 6> classes{
      finite,         infinite_class, finite | infinite_class, nan_class, zero_class | normal_class,
      subnormal_class};
  const std::uint8_t test = in.statement.require_one_of(
      {".finite", ".infinite", ".number", ".notanumber", ".normal", ".subnormal"});
  const Type type = in.statement.require_one_of({".f32", ".f64"}) == 0 ? Type::f32 : Type::f64;
  in.emitter.emit(Opcode::classify, type,
                  {in.operands.result_predicate(in.statement.term(0)), in.source(1, type)},
                  classes.at(test));
}

}  // namespace

void add_logic(LoweringTable& table) {
  table.insert({{"and", lower_connective<Opcode::bit_and, Opcode::predicate_and>},
                {"or", lower_connective<Opcode::bit_or, Opcode::predicate_or>},
                {"xor", lower_connective<Opcode::bit_xor, Opcode::predicate_xor>},
                {"not", lower_not},
                {"cnot", lower_is_zero},
                {"shl", lower_on_bits<Opcode::shift_left, 2>},
                {"shr", lower_on_bits<Opcode::shift_right, 2>},
                {"shf", lower_funnel_shift},
                {"popc", lower_on_bits<Opcode::count_ones, 1>},
                {"clz", lower_on_bits<Opcode::count_leading_zeros, 1>},
                {"bfind", lower_find_bit},
                {"brev", lower_on_bits<Opcode::reverse_bits, 1>},
                {"bfe", lower_on_bits<Opcode::extract_field, 3>},
                {"bfi", lower_on_bits<Opcode::insert_field, 4>},
                {"prmt", lower_on_bits<Opcode::permute_bytes, 3>},
                {"setp", lower_set_predicate},
                {"set", lower_set},
                {"selp", lower_select},
                {"slct", lower_select_by_sign},
                {"testp", lower_classify}});
}

}  // namespace virtual_gpu::ptx
