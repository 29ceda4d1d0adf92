#include "virtual-gpu/ptx/function_decoder.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "virtual-gpu/ptx/block_order.hpp"
#include "virtual-gpu/ptx/lowering/lowering.hpp"

namespace virtual_gpu::ptx {
namespace {

/// Never destroyed: a program may load code in its exit handlers.
const LoweringTable& lowerings() {
  static const LoweringTable* const table = [] {
    auto* all = new LoweringTable;
    for (const auto add : {add_arithmetic, add_logic, add_data_movement, add_control}) add(*all);
    return all;
  }();
  return *table;
}

class FunctionDecoder {
 public:
  FunctionDecoder(const FunctionOutline& outline, const ObjectNames& names, ModuleBuilder& builder)
      : outline_(outline),
        names_(names),
        builder_(builder),
        lexer_(outline.body.value_or(Lexer(""))),
        function_{.name = std::string(outline.name),
                  .is_kernel = outline.is_kernel,
                  .most_threads = outline.most_threads},
        emitter_(function_, builder),
        operands_(scope_, names, builder, emitter_) {}

  Function decode() && {
    lexer_.expect("{");
    scope_.open();
    declare_parameters();
    while (scope_.is_open()) decode_statement();
    emitter_.begin_statement(always);
    emitter_.emit(Opcode::leave, Type::u64, {});
    resolve_labels();
    order_blocks(function_.instructions);
    return std::move(function_);
  }

 private:
  void declare_parameters() {
    const auto declare_into = [&](const Declaration& declaration, std::vector<Operand>& words) {
      const Binding binding = declare(declaration);
      for (std::uint64_t word = 0; word < binding.length; ++word) {
        words.push_back(Operand::in_register(static_cast<std::uint32_t>(binding.place + word)));
      }
      return binding;
    };
    for (const Declaration& result : outline_.results) {
      declare_into(result, function_.result_registers);
    }
    for (const Declaration& parameter : outline_.parameters) {
      function_.parameters.push_back(
          {std::string(parameter.name), parameter.bytes, parameter.alignment});
      const Binding binding = declare_into(parameter, function_.argument_registers);
      if (binding.kind == Binding::Kind::words &&
          std::ranges::count(outline_.addressed, parameter.name) > 0) {
        move_to_local_memory(parameter, binding);
      }
    }
  }

  void move_to_local_memory(const Declaration& parameter, const Binding& words) {
    const std::uint64_t offset =
        emitter_.add_local(8 * words.length, std::max<std::uint64_t>(parameter.alignment, 8));
    const Operand address = emitter_.compute(Opcode::local_address, Type::u64, {}, offset);
    for (std::uint64_t word = 0; word < words.length; ++word) {
      const Operand value = Operand::in_register(static_cast<std::uint32_t>(words.place + word));
      emitter_.emit(Opcode::store, Type::u64, {value, address},
                    base_of(Window::local) + (8 * word));
    }
    scope_.declare(parameter.name, {.kind = Binding::Kind::local, .place = offset});
  }

  Binding declare(const Declaration& declaration) {
    const bool is_in_registers =
        declaration.space == Space::registers || declaration.space == Space::parameter;
    const std::uint64_t count = declaration.numbered.value_or(1);
    if (count > (is_in_registers ? 1U << 24U : 1U)) lexer_.fail("too many names are declared");

    Binding binding{.kind = Binding::Kind::symbol, .bytes = declaration.bytes};
    if (declaration.space == Space::local) {
      binding.kind = Binding::Kind::local;
      binding.place = emitter_.add_local(declaration.bytes, declaration.alignment);
    } else if (!is_in_registers) {
      binding.symbol = builder_.add_variable(declaration, Linkage::internal);
      builder_.initialize(binding.symbol, declaration, names_);
    } else if (declaration.type == Type::pred) {
      binding.kind = Binding::Kind::predicate;
      binding.place = emitter_.add_predicates(count);
    } else {
      const bool is_parameter = declaration.space == Space::parameter;
      binding.kind = is_parameter ? Binding::Kind::words : Binding::Kind::registers;
      binding.type = declaration.type;
      binding.length = is_parameter ? (declaration.bytes + 7) / 8 : declaration.vector_length;
      binding.place = emitter_.add_registers(count * binding.length);
    }
    scope_.declare(declaration.name, binding, declaration.numbered);
    return binding;
  }

  void decode_statement() {
    if (lexer_.accept("{")) return scope_.open();
    if (lexer_.accept("}")) return scope_.close();
    if (lexer_.accept(";")) return;
    if (lexer_.sees(Token::Kind::dotted)) return decode_directive();

    follow_location();
    std::optional<Term> guard;
    if (lexer_.accept("@")) guard = parse_term(lexer_);
    const std::string_view word = lexer_.take(Token::Kind::name, "an instruction");
    if (!guard && lexer_.accept(":")) return decode_label(word);
    decode_instruction(guard, word);
  }

  void follow_location() {
    if (lexer_.location().data() == location_.data()) return;
    location_ = lexer_.location();
    Lexer arguments(location_);
    const auto file = names_.files.find(arguments.take_integer());
    const auto line = static_cast<std::uint32_t>(arguments.take_integer());
    emitter_.set_source(file == names_.files.end() ? SourceLine{} : SourceLine{file->second, line});
  }

  void decode_directive() {
    if (lexer_.accept(".pragma")) {
      lexer_.skip_past(";");
    } else {
      for (const Declaration& declaration : parse_declarations(lexer_)) declare(declaration);
    }
  }

  void decode_label(std::string_view name) {
    if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) {
      lexer_.skip_past(";");
    } else if (lexer_.accept(".branchtargets")) {
      jumps_.tables[name] = parse_operands(lexer_);
    } else {
      scope_.define_label(name, function_.instructions.size());
    }
  }

  void decode_instruction(const std::optional<Term>& guard, std::string_view mnemonic) {
    const Lexer start = lexer_;
    const std::size_t instructions = function_.instructions.size();
    const std::size_t jumps = jumps_.uses.size();
    emitter_.begin_statement(always);
    try {
      if (guard) emitter_.begin_statement(operands_.predicate(*guard));
      const auto lower = lowerings().find(mnemonic);
      require(lower != lowerings().end(), "Ferry does not know it");
      Statement statement(mnemonic, lexer_);
      lower->second({statement, operands_, emitter_, scope_, jumps_});
      statement.require_all_taken();
      guard_soft_stack(statement);
    } catch (const Unknown& unknown) {
      function_.instructions.resize(instructions);
      jumps_.uses.resize(jumps);
      lexer_ = start;
      std::string name(mnemonic);
      while (lexer_.sees(Token::Kind::dotted)) name += lexer_.take().text;
      lexer_.skip_past(";");
      std::vector<std::string>& all = builder_.module().unknown_instructions;
      emitter_.emit(Opcode::unknown, Type::u64, {}, all.size());
      all.push_back(name + " (" + unknown.reason + ")");
    }
  }

  /// GCC's OpenMP code keeps a stack of its own in global memory, and never checks its size.
  void guard_soft_stack(const Statement& statement) {
    if (statement.mnemonic() == "sub" && statement.term(0).name == "%stack") {
      emitter_.emit(Opcode::check_soft_stack, Type::u64, {{}, operands_.result(statement.term(0))});
    }
  }

  void resolve_labels() {
    for (const auto& [instruction, label, block] : jumps_.uses) {
      const std::optional<std::size_t> target = scope_.find_label(label, block);
      if (!target) throw Error(function_.name + " has no label " + std::string(label));
      function_.instructions[instruction].immediate = *target;
    }
  }

  const FunctionOutline& outline_;
  const ObjectNames& names_;
  ModuleBuilder& builder_;
  Lexer lexer_;
  /// At first it is the last function's, which says nothing of this one.
  std::string_view location_ = lexer_.location();
  Function function_;
  Scope scope_;
  Jumps jumps_;
  Emitter emitter_;
  Operands operands_;
};

}  // namespace

Function decode_function(const FunctionOutline& outline, const ObjectNames& names,
                         ModuleBuilder& builder) {
  return FunctionDecoder(outline, names, builder).decode();
}

}  // namespace virtual_gpu::ptx
