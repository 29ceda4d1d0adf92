// Arithmetic and conversions. Approximate operations are carried out exactly.
#include <array>

#include "virtual-gpu/ptx/lowering/lowering.hpp"

namespace virtual_gpu::ptx {
namespace {

/// Half precision is computed in double precision, and rounded once.
void lower_float(const Lowering& in, Opcode opcode, Type type, std::size_t inputs) {
  Statement& statement = in.statement;
  Emitter& emitter = in.emitter;
  require(is_float(type), "it needs a floating-point type");
  statement.require_operands(1 + inputs);
  statement.ignore({".approx", ".full"});
  const Rounding rounding = statement.take_rounding().value_or(Rounding::nearest);
  const bool flushes = statement.take(".ftz");
  const bool clamps = statement.take(".sat");
  require(type != Type::f16 || !flushes, "half precision cannot be flushed");
  const Type working = type == Type::f16 ? Type::f64 : type;

  std::array<Operand, 3> values{};
  for (std::size_t index = 0; index < inputs; ++index) {
    Operand& value = values.at(index) = in.source(1 + index, type);
    if (type == Type::f16) {
      const Operand half = std::exchange(value, emitter.temporary());
      emitter.convert(value, working, half, type);
    }
    if (flushes) value = emitter.compute(Opcode::flush_subnormal, working, {value});
  }
  if (statement.mnemonic() == "rcp") {
    values = {emitter.constant(Term{.value = 1}.bits_as(working)), values[0]};
  }
  const Operand result = in.result();
  emitter.emit(opcode, working, {result, values[0], values[1], values[2]}).rounding = rounding;
  if (flushes) emitter.emit(Opcode::flush_subnormal, working, {result, result});
  if (clamps) emitter.emit(Opcode::clamp_to_unit, working, {result, result});
  if (type == Type::f16) emitter.convert(result, type, result, working);
}

template <Opcode Code, std::size_t Inputs>
void lower_on_floats(const Lowering& in) {
  lower_float(in, Code, in.statement.take_type(), Inputs);
}

template <Opcode Code, std::size_t Inputs>
void lower_on_numbers(const Lowering& in) {
  const Type type = in.statement.take_type();
  if (!is_integer(type)) return lower_float(in, Code, type, Inputs);
  in.statement.require_operands(1 + Inputs);
  in.emitter.emit(Code, type, {in.result(), in.source(1, type), in.source(Inputs, type)});
}

/// The last step of add, sub and mad, and of their forms that use the carry flag.
void emit_sum(const Lowering& in, Opcode opcode, Type type, Operand left, Operand right) {
  const bool takes_carry = in.statement.mnemonic().ends_with('c');
  const bool gives_carry = in.statement.take(".cc");
  if (!takes_carry && !gives_carry) {
    in.emitter.emit(opcode, type, {in.result(), left, right});
    return;
  }
  in.emitter.emit(
      opcode == Opcode::add ? Opcode::add_with_carry : Opcode::subtract_with_borrow, type,
      {in.result(), left, right, takes_carry ? Emitter::carry() : in.emitter.constant(0),
       gives_carry ? Emitter::carry() : Operand{}});
}

template <Opcode Code>
void lower_sum(const Lowering& in) {
  const Type type = in.statement.take_type();
  if (!is_integer(type)) return lower_float(in, Code, type, 2);
  in.statement.require_operands(3);
  emit_sum(in, Code, type, in.source(1, type), in.source(2, type));
}

Opcode take_product(Statement& statement, Type type) {
  constexpr std::array products{Opcode::multiply, Opcode::multiply_high, Opcode::multiply_wide};
  const Opcode product = products.at(statement.require_one_of({".lo", ".hi", ".wide"}));
  require(product != Opcode::multiply_wide || bytes_of(type) < 8, "no type is twice as wide");
  return product;
}

void lower_product(const Lowering& in) {
  const Type type = in.statement.take_type();
  if (!is_integer(type)) return lower_float(in, Opcode::multiply, type, 2);
  in.statement.require_operands(3);
  in.emitter.emit(take_product(in.statement, type), type,
                  {in.result(), in.source(1, type), in.source(2, type)});
}

void lower_product_and_sum(const Lowering& in) {
  const Type type = in.statement.take_type();
  if (!is_integer(type)) return lower_float(in, Opcode::multiply_add, type, 3);
  in.statement.require_operands(4);
  const Opcode opcode = take_product(in.statement, type);
  const Operand product =
      in.emitter.compute(opcode, type, {in.source(1, type), in.source(2, type)});
  emit_sum(in, Opcode::add, opcode == Opcode::multiply_wide ? Type::u64 : type, product,
           in.source(3, type));
}

void lower_remainder(const Lowering& in) {
  const Type type = in.statement.take_type();
  require(is_integer(type), "it needs an integer type");
  in.statement.require_operands(3);
  in.emitter.emit(Opcode::remainder, type, {in.result(), in.source(1, type), in.source(2, type)});
}

void lower_absolute_difference(const Lowering& in) {
  const Type type = in.statement.take_type();
  require(is_integer(type), "it needs an integer type");
  Emitter& emitter = in.emitter;
  const Operand left = in.source(1, type);
  const Operand right = in.source(2, type);
  const Operand difference =
      emitter.compute(Opcode::subtract, type,
                      {emitter.compute(Opcode::maximum, type, {left, right}),
                       emitter.compute(Opcode::minimum, type, {left, right})});
  emitter.emit(Opcode::add, type, {in.result(), difference, in.source(3, type)});
}

/// GCC uses the video instructions for a + b + c and a - b + c on whole words.
template <Opcode Code>
void lower_video(const Lowering& in) {
  for (int type = 0; type < 3; ++type) in.statement.take_type();
  in.statement.require_one_of({".add"});
  const Operand first =
      in.emitter.compute(Code, Type::u32, {in.source(1, Type::u32), in.source(2, Type::u32)});
  in.emitter.emit(Opcode::add, Type::u32, {in.result(), first, in.source(3, Type::u32)});
}

void lower_conversion(const Lowering& in) {
  Statement& statement = in.statement;
  Emitter& emitter = in.emitter;
  statement.require_operands(2);
  const Type to = statement.take_type();
  Type from = statement.take_type();
  require(to != Type::pred && from != Type::pred, "predicates cannot be converted");
  const bool flushes = statement.take(".ftz");
  const bool saturates = statement.take(".sat");
  const Rounding rounding = statement.take_rounding().value_or(Rounding::nearest);
  require(to != Type::f16 || (rounding == Rounding::nearest && !saturates),
          "half precision is only rounded to nearest");

  Operand value = in.source(1, from);
  if (from == Type::f16) {
    const Operand half = std::exchange(value, emitter.temporary());
    from = Type::f32;
    emitter.convert(value, from, half, Type::f16);
  }
  if (flushes && from == Type::f32) value = emitter.compute(Opcode::flush_subnormal, from, {value});
  if (const auto integral = statement.take_one_of({".rni", ".rzi", ".rmi", ".rpi"})) {
    require(is_float(from), "it needs a floating-point source");
    // Conversions to integers truncate anyway.
    if (is_float(to) || static_cast<Rounding>(*integral) != Rounding::zero) {
      value = emitter.compute(Opcode::round_to_integral, from, {value});
      emitter.function().instructions.back().variant = *integral;
    }
  }
  const Operand result = in.result();
  emitter.convert(result, to, value, from, rounding);
  emitter.function().instructions.back().saturates = saturates;
  if (flushes && to == Type::f32) emitter.emit(Opcode::flush_subnormal, to, {result, result});
  if (saturates && is_float(to)) emitter.emit(Opcode::clamp_to_unit, to, {result, result});
}

}  // namespace

void add_arithmetic(LoweringTable& table) {
  table.insert({{"add", lower_sum<Opcode::add>},
                {"addc", lower_sum<Opcode::add>},
                {"sub", lower_sum<Opcode::subtract>},
                {"subc", lower_sum<Opcode::subtract>},
                {"mul", lower_product},
                {"mad", lower_product_and_sum},
                {"madc", lower_product_and_sum},
                {"div", lower_on_numbers<Opcode::divide, 2>},
                {"rem", lower_remainder},
                {"abs", lower_on_numbers<Opcode::absolute, 1>},
                {"neg", lower_on_numbers<Opcode::negate, 1>},
                {"min", lower_on_numbers<Opcode::minimum, 2>},
                {"max", lower_on_numbers<Opcode::maximum, 2>},
                {"sad", lower_absolute_difference},
                {"vadd", lower_video<Opcode::add>},
                {"vsub", lower_video<Opcode::subtract>},
                {"fma", lower_on_floats<Opcode::multiply_add, 3>},
                {"rcp", lower_on_floats<Opcode::divide, 1>},
                {"sqrt", lower_on_floats<Opcode::square_root, 1>},
                {"rsqrt", lower_on_floats<Opcode::reciprocal_root, 1>},
                {"sin", lower_on_floats<Opcode::sine, 1>},
                {"cos", lower_on_floats<Opcode::cosine, 1>},
                {"tanh", lower_on_floats<Opcode::hyperbolic_tangent, 1>},
                {"ex2", lower_on_floats<Opcode::power_of_two, 1>},
                {"lg2", lower_on_floats<Opcode::binary_logarithm, 1>},
                {"copysign", lower_on_floats<Opcode::copy_sign, 2>},
                {"cvt", lower_conversion}});
}

}  // namespace virtual_gpu::ptx
