// Branches, calls, and all that threads do together.
#include <utility>
#include <vector>

#include "virtual-gpu/ptx/lowering/lowering.hpp"

namespace virtual_gpu::ptx {
namespace {

Instruction& emit_branch(const Lowering& in, std::string_view label) {
  in.jumps.uses.push_back({in.emitter.function().instructions.size(), label, in.scope.block()});
  return in.emitter.emit(Opcode::branch, Type::u64, {});
}

void lower_branch(const Lowering& in) {
  in.statement.take(".uni");
  in.statement.require_operands(1);
  emit_branch(in, in.statement.term(0).name);
}

void lower_indexed_branch(const Lowering& in) {
  in.statement.take(".uni");
  in.statement.require_one_of({".idx"});
  const auto table = in.jumps.tables.find(in.statement.term(1).name);
  require(table != in.jumps.tables.end(), "its targets are not declared");
  Emitter& emitter = in.emitter;
  const Operand index = in.source(0, Type::u32);
  const Operand is_chosen = emitter.temporary_predicate();
  emitter.emit(Opcode::predicate_and, Type::pred, {is_chosen, !always, always}).guard = always;
  std::uint64_t position = 0;
  for (const Group& target : table->second) {
    require(target.form == Group::Form::plain, "a target is no label");
    emitter.emit(Opcode::equal, Type::u32, {is_chosen, index, emitter.constant(position++)});
    emit_branch(in, target.terms.front().name).guard = is_chosen;
  }
  emitter.emit(Opcode::trap, Type::u64, {});
}

template <class OnScalar>
std::vector<Operand> words_of(const Lowering& in, const Group& list, OnScalar on_scalar) {
  std::vector<Operand> words;
  for (const Term& term : list.terms) {
    const std::optional<Binding> binding = in.operands.find(term);
    if (!binding || binding->kind != Binding::Kind::words) {
      words.push_back(on_scalar(term));
      continue;
    }
    for (std::uint64_t word = 0; word < binding->length; ++word) {
      words.push_back(Operand::in_register(static_cast<std::uint32_t>(binding->place + word)));
    }
  }
  return words;
}

/// call (results), callee, (arguments), prototype; all but the callee may be left out.
void lower_call(const Lowering& in) {
  Statement& statement = in.statement;
  statement.take(".uni");
  CallSite site{};
  std::size_t next = 0;
  if (statement.group(0).form == Group::Form::list) {
    site.results = words_of(in, statement.group(next++),
                            [&](const Term& term) { return in.operands.result(term); });
  }
  const Term& callee = statement.term(next++);
  if (next < statement.operand_count() && statement.group(next).form == Group::Form::list) {
    site.arguments = words_of(in, statement.group(next), [&](const Term& term) {
      return in.operands.source(term, term.literal_type);
    });
  }
  const std::optional<Binding> binding = in.operands.find(callee);
  if (binding && binding->symbol.kind == Symbol::Kind::function) site.callee = binding->symbol;
  const bool is_direct = site.callee.kind == Symbol::Kind::function;
  const Operand address = is_direct ? Operand{} : in.operands.source(callee, Type::u64);
  std::vector<CallSite>& sites = in.emitter.function().call_sites;
  in.emitter.emit(Opcode::call, Type::u64, {{}, address}, sites.size());
  sites.push_back(std::move(site));
}

template <Opcode Code>
void lower_bare(const Lowering& in) {
  in.statement.take(".uni");
  in.emitter.emit(Code, Type::u64, {});
}

void lower_sleep(const Lowering& in) {
  in.statement.take_type();
  in.emitter.emit(Opcode::pause, Type::u64, {});
}

/// The forms without .sync involve only the lanes that happen to be there.
Operand members_of(const Lowering& in, std::size_t operand) {
  const bool names_them = in.statement.take(".sync");
  in.statement.require_operands(operand + (names_them ? 1 : 0));
  if (names_them) return in.source(operand, Type::u32);
  const Operand active = in.emitter.temporary();
  in.emitter.emit(Opcode::special, Type::u32, {active}).variant =
      static_cast<std::uint8_t>(Special::active_lanes);
  return active;
}

void lower_active_mask(const Lowering& in) {
  in.emitter.emit(Opcode::special, in.statement.take_type(), {in.result()}).variant =
      static_cast<std::uint8_t>(Special::active_lanes);
}

void lower_reducing_barrier(const Lowering& in) {
  Statement& statement = in.statement;
  const auto kind = static_cast<Barrier>(static_cast<unsigned>(Barrier::count) +
                                         statement.require_one_of({".popc", ".and", ".or"}));
  statement.take_type();
  const bool has_count = statement.operand_count() == 4;
  in.emitter
      .emit(Opcode::barrier, Type::u32,
            {kind == Barrier::count ? in.result() : in.operands.result_predicate(statement.term(0)),
             in.source(1, Type::u32), has_count ? in.source(2, Type::u32) : in.emitter.constant(0),
             in.predicate(has_count ? 3 : 2)})
      .variant = static_cast<std::uint8_t>(kind);
}

void lower_barrier(const Lowering& in) {
  Statement& statement = in.statement;
  statement.ignore({".cta", ".aligned"});
  if (statement.take(".red")) return lower_reducing_barrier(in);
  if (statement.take(".warp")) {
    in.emitter.emit(Opcode::warp_barrier, Type::u32, {{}, {}, {}, {}, members_of(in, 0)});
    return;
  }
  const std::uint8_t kind = statement.require_one_of({".sync", ".arrive"});
  const Operand threads =
      statement.operand_count() > 1 ? in.source(1, Type::u32) : in.emitter.constant(0);
  in.emitter.emit(Opcode::barrier, Type::u32, {{}, in.source(0, Type::u32), threads, always})
      .variant = kind;
}

void lower_shuffle(const Lowering& in) {
  const std::uint8_t kind = in.statement.require_one_of({".up", ".down", ".bfly", ".idx"});
  in.statement.require_one_of({".b32"});
  const Operand members = members_of(in, 4);
  const Group& results = in.statement.group(0);
  const bool is_pair = results.form == Group::Form::pair;
  in.emitter
      .emit(Opcode::shuffle, Type::u32,
            {is_pair ? in.operands.result(results.terms[0]) : in.result(), in.source(1, Type::u32),
             in.source(2, Type::u32), in.source(3, Type::u32), members,
             is_pair ? in.operands.result_predicate(results.terms[1]) : unwanted_predicate})
      .variant = kind;
}

void lower_vote(const Lowering& in) {
  const std::uint8_t kind = in.statement.require_one_of({".all", ".any", ".uni", ".ballot"});
  in.statement.take_type();
  const Operand members = members_of(in, 2);
  const Operand result = static_cast<Vote>(kind) == Vote::ballot
                             ? in.result()
                             : in.operands.result_predicate(in.statement.term(0));
  in.emitter.emit(Opcode::vote, Type::u32, {result, in.predicate(1), {}, {}, members}).variant =
      kind;
}

}  // namespace

void add_control(LoweringTable& table) {
  table.insert({{"bra", lower_branch},
                {"brx", lower_indexed_branch},
                {"call", lower_call},
                {"ret", lower_bare<Opcode::leave>},
                {"exit", lower_bare<Opcode::exit>},
                {"trap", lower_bare<Opcode::trap>},
                {"brkpt", lower_bare<Opcode::trap>},
                {"nanosleep", lower_sleep},
                {"activemask", lower_active_mask},
                {"bar", lower_barrier},
                {"barrier", lower_barrier},
                {"shfl", lower_shuffle},
                {"vote", lower_vote}});
}

}  // namespace virtual_gpu::ptx
