// Parsing and linking, with no machine.
#include <catch2/catch.hpp>

#include <algorithm>
#include <string>
#include <vector>

#include "testsuite/unit/property.hpp"
#include "virtual-gpu/ptx/block_order.hpp"
#include "virtual-gpu/ptx/module.hpp"

namespace virtual_gpu::ptx {
namespace {

std::string object(const std::string& definitions) {
  return ".version 7.0\n.target sm_80\n.address_size 64\n" + definitions + "\n";
}

/// The object whose definition the kernel's first call goes to.
std::uint32_t callee_object(const Module& module) {
  const auto kernel = std::ranges::find_if(module.functions, &Function::is_kernel);
  return module.functions.at(kernel->call_sites.at(0).callee.index).object;
}

TEST_CASE("a name means its own object's static, else a strong definition, else the first weak") {
  const std::string kernel = ".entry k() { call f; }";
  const std::string weak = object(".weak .func f() { ret; }");
  const std::string strong = object(".visible .func f() { ret; }");
  const std::string hidden = object(".func f() { ret; }");
  const std::string user = object(".extern .func f(); " + kernel);
  CHECK(callee_object(link(strong + object(".func f() { ret; } " + kernel))) == 1);
  CHECK(callee_object(link(user + hidden + weak + strong)) == 3);
  CHECK(callee_object(link(user + hidden + weak + weak)) == 2);
  CHECK(callee_object(link(object(".weak .func f() { ret; } " + kernel) + strong)) == 1);
  CHECK(callee_object(link(user + object(".func g() { ret; } .visible .func f(); .alias f, g;"))) ==
        1);
}

TEST_CASE("line ends matter only to comments and `.loc`, which may stand anywhere") {
  const Module module = link(
      ".version 6.0.target sm_30.file 2 \"a.c\".func f ( )\n.loc 2 1 0\n{\n.loc 2 7 0\nret;}.func "
      "g(){ret;}");
  CHECK(module.functions.at(0).instructions.at(0).source.line == 7);
  CHECK(module.functions.at(1).instructions.at(0).source.line == 0);
}

TEST_CASE("text that cannot be linked is refused with its cause") {
  const auto [text, cause] = GENERATE(table<std::string, const char*>(
      {{"int main() {}", "line 1 of the PTX, at 'int': expected '.version'"},
       {object(".entry k() {\n add.u32 %r0, 1 2; }"), "line 5 of the PTX, at '2': expected ','"},
       {object(".entry k() { ret;"), "the text ends too early"},
       {object(".entry k() { bra nowhere; }"), "k has no label nowhere"},
       {object(".extern .global .u32 v;"), "no object defines the variable v"},
       {object(".visible .global .u32 v;") + object(".visible .global .u32 v;"),
        "v is defined more than once"},
       {object(".global .u32 v[2] = {1, 2, 3};"), "more initial values than elements"},
       {object(".global .u64 v[4000000000][4000000000];"), "the array is too large"},
       {".version 7.0 .address_size 32", "addresses must have 64 bits"}}));
  CHECK_THROWS_WITH(link(text), Catch::Contains(cause));
}

/// The marks that one thread passes. Each guard's outcome depends on how often it has been asked.
std::vector<std::uint64_t> walk(const std::vector<Instruction>& code) {
  std::vector<std::uint64_t> marks;
  std::vector<std::uint64_t> asked(100);
  for (std::size_t place = 0; marks.size() < 200 && code.at(place).opcode != Opcode::leave;) {
    const Instruction& instruction = code[place++];
    const std::uint32_t guard = instruction.guard.index();
    if (instruction.opcode == Opcode::fence) {
      marks.push_back(instruction.immediate);
    } else if (guard == 0 || (++asked.at(guard) * guard) % 7 < 3) {
      place = instruction.immediate;
    }
  }
  return marks;
}

/// How a block ends.
struct RandomBranch {
  bool is_taken_always;
  std::size_t target;

  static RandomBranch choose(ferry::test::Choices& choices) {
    return {choices.one_in("always", 4), choices.below("target", 1000)};
  }
};

std::vector<Instruction> code_with(const std::vector<RandomBranch>& branches) {
  std::vector<Instruction> code;
  for (std::uint32_t block = 0; block < branches.size(); ++block) {
    code.push_back({.opcode = Opcode::fence, .immediate = block});
    code.push_back(
        {.opcode = Opcode::branch,
         .guard = branches[block].is_taken_always ? always : Operand::predicate(2 + block),
         .immediate = 2 * (branches[block].target % (branches.size() + 1))});
  }
  code.push_back({.opcode = Opcode::leave});
  return code;
}

void keep_paths_and_nest_loops(const std::vector<RandomBranch>& branches) {
  const std::vector<Instruction> original = code_with(branches);
  std::vector<Instruction> ordered = original;
  order_blocks(ordered);
  RC_ASSERT(walk(ordered) == walk(original));

  std::vector<std::pair<std::size_t, std::size_t>> loops;
  for (std::size_t place = 0; place < ordered.size(); ++place) {
    if (ordered[place].opcode != Opcode::branch || ordered[place].immediate > place) continue;
    const std::size_t head = ordered[place].immediate;
    for (const auto& earlier : loops) RC_ASSERT((earlier.second < head || earlier.first > head));
    loops.emplace_back(head, place);
  }
}

TEST_CASE("ordering blocks keeps every path, and leaves loops that nest and have one way back") {
  ferry::test::check_steps<RandomBranch>({.cases = 300, .most_steps = 20},
                                         keep_paths_and_nest_loops);
}

}  // namespace
}  // namespace virtual_gpu::ptx
