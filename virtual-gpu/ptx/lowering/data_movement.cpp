// Moves, addresses and memory.
#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "virtual-gpu/ptx/lowering/lowering.hpp"

namespace virtual_gpu::ptx {
namespace {

Type bits_type(std::size_t bytes) {
  require(std::has_single_bit(bytes) && bytes <= 8, "its elements have no known size");
  return static_cast<Type>(std::countr_zero(bytes));
}

std::size_t take_vector_length(Statement& statement) {
  const std::optional<std::uint8_t> position = statement.take_one_of({".v2", ".v4"});
  return position ? std::size_t{2} << *position : 1;
}

Operand emit_packed(const Lowering& in, const std::vector<Term>& terms, Type whole) {
  require(std::has_single_bit(terms.size()), "a vector has no known length");
  std::size_t bytes = bytes_of(whole) / terms.size();
  std::vector<Operand> parts;
  parts.reserve(terms.size());
  for (const Term& term : terms) {
    parts.push_back(in.operands.source(term, terms.size() == 1 ? whole : bits_type(bytes)));
  }
  for (; parts.size() > 1; parts.resize(parts.size() / 2), bytes *= 2) {
    for (std::size_t pair = 0; pair < parts.size() / 2; ++pair) {
      parts[pair] = in.emitter.compute(Opcode::join, bits_type(bytes),
                                       {parts[2 * pair], parts[(2 * pair) + 1]});
    }
  }
  return parts.front();
}

void emit_element_moves(const Lowering& in, const std::vector<Term>& to,
                        const std::vector<Term>& from, Type type) {
  // Through temporaries, since the two may share registers.
  std::vector<Operand> values;
  values.reserve(from.size());
  for (const Term& term : from) {
    values.push_back(
        in.emitter.compute(Opcode::extract, Type::u64, {in.operands.source(term, type)}));
  }
  for (std::size_t index = 0; index < to.size(); ++index) {
    in.emitter.move(in.operands.result(to[index]), values[index]);
  }
}

void lower_move(const Lowering& in) {
  in.statement.require_operands(2);
  take_vector_length(in.statement);
  const Type type = in.statement.take_type();
  if (type == Type::pred) {
    in.emitter.emit(Opcode::predicate_and, type,
                    {in.operands.result_predicate(in.statement.term(0)), in.predicate(1), always});
    return;
  }
  const std::vector<Term> to = in.operands.elements(in.statement.group(0));
  const std::vector<Term> from = in.operands.elements(in.statement.group(1));
  require(!to.empty(), "it has no result");
  if (to.size() > 1 && to.size() == from.size()) return emit_element_moves(in, to, from, type);
  Operand whole = emit_packed(in, from, type);
  if (to.size() == 1) return in.emitter.move(in.operands.result(to.front()), whole);
  const Type part = bits_type(bytes_of(type) / to.size());
  if (std::ranges::any_of(to,
                          [&](const Term& term) { return in.operands.result(term) == whole; })) {
    whole = in.emitter.compute(Opcode::extract, Type::u64, {whole});
  }
  for (std::size_t index = 0; index < to.size(); ++index) {
    in.emitter.emit(Opcode::extract, part, {in.operands.result(to[index]), whole},
                    8 * index * bytes_of(part));
  }
}

/// The machine's own order is sequentially consistent at fences and atomics, and otherwise x86's.
void ignore_memory_hints(Statement& statement) {
  statement.ignore({".weak",    ".relaxed", ".acquire", ".release", ".acq_rel", ".sc",   ".cta",
                    ".cluster", ".gpu",     ".sys",     ".gl",      ".nc",      ".ca",   ".cg",
                    ".cs",      ".lu",      ".cv",      ".wb",      ".wt",      ".L1::", ".L2::"});
}

/// What `ld` and `st` have in common.
struct Access {
  Access(const Lowering& in, std::size_t value_operand, std::size_t address_operand)
      : is_volatile(in.statement.take_one_of({".volatile", ".relaxed", ".acquire", ".release"})),
        space(in.statement.take_space()),
        is_untyped(in.statement.has(".b32") || in.statement.has(".b64")),
        type(in.statement.take_type()),
        values(in.operands.elements(in.statement.group(value_operand))),
        address(in.statement.group(address_operand)) {
    in.statement.require_operands(2);
    ignore_memory_hints(in.statement);
    require(type != Type::pred && values.size() == take_vector_length(in.statement) &&
                address.form == Group::Form::address && address.terms.size() == 1,
            "its operands do not fit it");
    const std::optional<Binding> binding = in.operands.find(address.terms.front());
    if (binding && binding->kind == Binding::Kind::words) parameter = binding;
  }

  /// The register and the bit at which an element of a parameter lies.
  [[nodiscard]] std::pair<Operand, std::uint64_t> word(const Binding& words,
                                                       std::size_t element) const {
    const std::uint64_t offset = address.terms.front().value + (element * bytes_of(type));
    require(offset / 8 < words.length && (offset % 8) + bytes_of(type) <= 8,
            "it does not lie within a word of its parameter");
    return {Operand::in_register(static_cast<std::uint32_t>(words.place + (offset / 8))),
            8 * (offset % 8)};
  }

  void emit(Emitter& emitter, Opcode opcode, Operand value, Address at, std::size_t element) const {
    Instruction& instruction =
        emitter.emit(opcode, type, {value, at.base}, at.offset + (element * bytes_of(type)));
    instruction.alignment =
        static_cast<std::uint8_t>(bytes_of(type) * (element == 0 ? values.size() : 1));
    instruction.is_volatile = is_volatile;
    instruction.is_untyped = is_untyped;
  }

  bool is_volatile;
  std::optional<Space> space;
  bool is_untyped;
  Type type;
  std::vector<Term> values;
  const Group& address;
  std::optional<Binding> parameter;
};

void lower_load(const Lowering& in) {
  const Access access(in, 0, 1);
  if (access.parameter) {
    for (std::size_t index = 0; index < access.values.size(); ++index) {
      const auto [word, bit] = access.word(*access.parameter, index);
      in.emitter.emit(Opcode::extract, access.type,
                      {in.operands.result(access.values[index]), word}, bit);
    }
    return;
  }
  Address address = in.operands.address(access.address, access.space);
  for (std::size_t index = 0; index < access.values.size(); ++index) {
    const Operand result = in.operands.result(access.values[index]);
    if (result == address.base && index + 1 < access.values.size()) {
      address.base = in.emitter.compute(Opcode::extract, Type::u64, {address.base});
    }
    access.emit(in.emitter, Opcode::load, result, address, index);
  }
}

void lower_store(const Lowering& in) {
  const Access access(in, 1, 0);
  if (access.parameter) {
    for (std::size_t index = 0; index < access.values.size(); ++index) {
      const auto [word, bit] = access.word(*access.parameter, index);
      const bool is_whole =
          bytes_of(access.type) >= std::min<std::uint64_t>(access.parameter->bytes, 8);
      in.emitter.emit(is_whole && bit == 0 ? Opcode::extract : Opcode::insert, access.type,
                      {word, in.operands.source(access.values[index], access.type)}, bit);
    }
    return;
  }
  const Address address = in.operands.address(access.address, access.space);
  for (std::size_t index = 0; index < access.values.size(); ++index) {
    access.emit(in.emitter, Opcode::store, in.operands.source(access.values[index], access.type),
                address, index);
  }
}

/// `red` is `atom` without a result.
void lower_atomic(const Lowering& in) {
  Statement& statement = in.statement;
  ignore_memory_hints(statement);
  const std::optional<Space> space = statement.take_space();
  const Type type = statement.take_type();
  const auto operation = static_cast<Atomic>(statement.require_one_of(
      {".add", ".and", ".or", ".xor", ".min", ".max", ".inc", ".dec", ".exch", ".cas"}));
  require(is_integer(type) || (operation == Atomic::add && bytes_of(type) >= 4),
          "its type does not fit it");
  const std::size_t first = statement.mnemonic() == "atom" ? 1 : 0;
  const std::size_t last = first + (operation == Atomic::compare_exchange ? 2 : 1);
  statement.require_operands(last + 1);
  const Address address = in.operands.address(statement.group(first), space);
  Instruction& instruction = in.emitter.emit(Opcode::atomic, type,
                                             {first == 1 ? in.result() : Operand{}, address.base,
                                              in.source(first + 1, type), in.source(last, type)},
                                             address.offset);
  instruction.variant = static_cast<std::uint8_t>(operation);
  instruction.alignment = static_cast<std::uint8_t>(bytes_of(type));
}

void lower_fence(const Lowering& in) {
  ignore_memory_hints(in.statement);
  in.emitter.emit(Opcode::fence, Type::u64, {});
}

void lower_prefetch(const Lowering& in) {
  in.statement.take_space();
  in.statement.ignore({".L1", ".L2", ".L2::"});
}

void lower_address_conversion(const Lowering& in) {
  const bool leaves_generic = in.statement.take(".to");
  const std::uint64_t base = window_base(in.statement.take_space());
  in.statement.require_one_of({".u64"});
  in.emitter.emit(
      Opcode::add, Type::u64,
      {in.result(), in.source(1, Type::u64), in.emitter.constant(leaves_generic ? -base : base)});
}

void lower_space_test(const Lowering& in) {
  const auto window =
      static_cast<Window>(in.statement.require_one_of({".global", ".shared", ".local"}));
  Emitter& emitter = in.emitter;
  const Operand actual =
      emitter.compute(Opcode::extract, Type::u16, {in.source(1, Type::u64)}, window_shift);
  emitter.emit(Opcode::equal, Type::u64,
               {in.operands.result_predicate(in.statement.term(0)), actual,
                emitter.constant(static_cast<std::uint64_t>(window))});
}

void lower_alloca(const Lowering& in) {
  in.statement.require_one_of({".u64"});
  const std::uint64_t alignment = in.statement.operand_count() > 2 ? in.statement.term(2).value : 8;
  require(std::has_single_bit(alignment) && alignment <= 1U << 20U, "its alignment is bad");
  in.emitter.emit(Opcode::allocate_local, Type::u64, {in.result(), in.source(1, Type::u64)},
                  alignment);
}

void lower_stack_save(const Lowering& in) {
  in.statement.require_one_of({".u64"});
  in.emitter.emit(Opcode::save_stack, Type::u64, {in.result()});
}

void lower_stack_restore(const Lowering& in) {
  in.statement.require_one_of({".u64"});
  in.emitter.emit(Opcode::restore_stack, Type::u64, {{}, in.source(0, Type::u64)});
}

}  // namespace

void add_data_movement(LoweringTable& table) {
  table.insert({{"mov", lower_move},
                {"ld", lower_load},
                {"ldu", lower_load},
                {"st", lower_store},
                {"atom", lower_atomic},
                {"red", lower_atomic},
                {"membar", lower_fence},
                {"fence", lower_fence},
                {"prefetch", lower_prefetch},
                {"cvta", lower_address_conversion},
                {"isspacep", lower_space_test},
                {"alloca", lower_alloca},
                {"stacksave", lower_stack_save},
                {"stackrestore", lower_stack_restore}});
}

}  // namespace virtual_gpu::ptx
