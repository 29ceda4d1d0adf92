#include <catch2/catch.hpp>
#include <initializer_list>

#include "testsuite/unit/planner_fixture.hpp"

namespace ferry::test {
namespace {

constexpr HostRange grid{0x10000, 4096};
constexpr HostRange scalar{0x20008, 8};
constexpr HostRange large{0x1000000, std::size_t{1} << 20U};

Construct construct_of(std::initializer_list<Item> items) {
  Construct construct;
  construct.items = items;
  return construct;
}

struct Fixture : PlannerFixture {
  Construct entered(std::initializer_list<Item> items, Scope scope = Scope::data) {
    Construct construct = construct_of(items);
    REQUIRE_FALSE(enter(construct, scope));
    return construct;
  }

  Refusal refused(Construct construct, Scope scope = Scope::data) {
    const Planner::Outcome outcome = enter(construct, scope);
    REQUIRE(outcome);
    return outcome.value_or(Refusal{});
  }

  DeviceAddress address_of(HostRange range) { return table.find(range)->translate(range.begin); }
};

TEST_CASE_METHOD(Fixture, "copyout waits for the enclosing data region to end") {
  const Construct outer =
      entered({{.range = grid, .copy = Copy::both, .counter = Counter::structured}});
  const std::vector expected{Transfer{grid, address_of(grid)}};

  exit(construct_of({{.range = grid, .copy = Copy::to_host, .finalize = true}}));
  CHECK(plan.downloads.empty());
  exit(outer);
  CHECK(plan.downloads == expected);
  CHECK(table.find(grid) == nullptr);
}

TEST_CASE_METHOD(Fixture, "a refusal names the range that was asked for and the one in the way") {
  entered({{.range = grid}});
  const HostRange straddling{grid.end() - 8, 16};
  const Refusal refusal = refused(construct_of({{.range = scalar}, {.range = straddling}}));
  CHECK(refusal.cause == Refusal::Cause::partly_present);
  CHECK(refusal.asked == straddling);
  CHECK(refusal.found == grid);
  CHECK(table.size() == 1);
}

TEST_CASE_METHOD(Fixture, "a range that wraps around is refused") {
  const std::size_t size = GENERATE(~std::size_t{0}, ~std::size_t{0} - 4095, std::size_t{1} << 62U);
  CHECK(refused(construct_of({{.range = {grid.begin, size}}})).cause ==
        Refusal::Cause::invalid_range);
}

TEST_CASE_METHOD(Fixture, "a region that ends on a smaller mapping leaves it alone") {
  const Construct region = entered({{.range = grid, .copy = Copy::both}});
  exit(construct_of({{.range = grid, .finalize = true}}));
  entered({{.range = {grid.begin, 16}}});
  CHECK_FALSE(exit(region));
  CHECK(plan.downloads.empty());
  CHECK(table.size() == 1);
}

TEST_CASE_METHOD(Fixture,
                 "a pointer prefers data to a base, and a base to the end of a neighbour") {
  const HostRange section{grid.end() + 64, 64};
  Construct construct = construct_of({{.range = grid}, {.range = section}});
  construct.add(SectionBase{grid.end(), section.begin});
  construct.add(SectionBase{grid.begin, section.begin});
  REQUIRE_FALSE(enter(construct));
  CHECK(table.find_pointee({grid.begin, 0}) == table.find(grid));
  CHECK(table.find_pointee({grid.end(), 0}) == table.find(section));
  CHECK(table.find_pointee({grid.end(), 1}) == nullptr);

  exit(construct_of({{.range = section}}));
  CHECK(table.find_pointee({grid.end(), 0}) == table.find(grid));
  CHECK(table.find_pointee({grid.end(), 0}, Matching::narrow) == nullptr);
  CHECK(table.find_pointee({grid.end() + 8, 0}) == nullptr);
}

struct PlaceholderFixture : Fixture {
  static constexpr HostRange pointer{grid.begin + 8, pointer_bytes};

  PlaceholderFixture() {
    pointee = construct_of({{.range = pointer, .holds_pointers = true}, {.range = large}});
    pointee.add(Link{.slot = pointer, .value = large.begin, .pointee = large});
    REQUIRE_FALSE(enter(pointee));
  }

  Construct pointee;
};

TEST_CASE_METHOD(PlaceholderFixture, "a struct replaces the pointer that came with its pointee") {
  const Construct holder = entered({{.range = grid, .copy = Copy::both}});
  CHECK(plan.uploads == std::vector{Transfer{grid, address_of(grid)}});
  CHECK(plan.releases.size() == 1);

  CHECK_FALSE(exit(pointee));
  REQUIRE(table.size() == 1);
  const std::vector expected{Transfer{grid, address_of(grid)}};
  exit(holder);
  CHECK(plan.downloads == expected);
}

TEST_CASE_METHOD(PlaceholderFixture, "a struct that is refused leaves that pointer attached") {
  const DeviceAddress before = address_of(pointer);
  blocks.allowance = 0;
  CHECK(refused(construct_of({{.range = grid}})).cause == Refusal::Cause::shortfall);
  REQUIRE(table.size() == 2);
  CHECK(address_of(pointer) == before);
  CHECK(table.find_attachment(pointer.begin) != nullptr);
}

TEST_CASE_METHOD(PlaceholderFixture,
                 "a pointer that the program has mapped too does not give way") {
  entered({{.range = pointer}});
  CHECK(refused(construct_of({{.range = grid}})).cause == Refusal::Cause::partly_present);
}

TEST_CASE_METHOD(Fixture, "a shortfall lists every block that is missing") {
  blocks.allowance = 1;
  const HostRange second{large.end(), large.size * 2};
  CHECK(refused(construct_of({{.range = scalar}, {.range = large}, {.range = second}})).cause ==
        Refusal::Cause::shortfall);
  CHECK(plan.missing == std::vector{large.size, second.size});
  CHECK(blocks.live.empty());
}

TEST_CASE_METHOD(Fixture, "arguments and small values travel in one pack, and results behind it") {
  Construct construct = construct_of({{.range = grid, .copy = Copy::to_host},
                                      {.range = scalar, .copy = Copy::both},
                                      {.range = large, .copy = Copy::to_device}});
  construct.add(Argument::address(scalar.begin, scalar, 1));
  construct.add(Argument::private_copy(0x30000, {0x30000, 24}, 8));
  construct.pass(Argument::table(0, 2));
  REQUIRE_FALSE(enter(construct, Scope::blocking_kernel));

  CHECK(blocks.live.size() == 2);
  CHECK(plan.pack.size < 128);
  for (const Argument& argument : construct.arguments) {
    CHECK(plan.pack.contains(DeviceAddress{argument.value}));
  }
  const DeviceAddress slots{construct.arguments[2].value};
  CHECK(plan.patches == std::vector<Patch>{{slots, bits(address_of(scalar))},
                                           {slots + 8, construct.arguments[1].value}});
  exit(construct, Scope::blocking_kernel);
  CHECK(blocks.live.empty());
}

TEST_CASE_METHOD(Fixture, "device addresses are aligned as the host's are") {
  const std::uint32_t alignment = GENERATE(16U, 64U, 256U, 4096U);
  const std::size_t size = GENERATE(24U, 100'000U);
  const HostRange member{0x40000 + 8, size};
  entered({{.range = {0x100, 3}}, {.range = member, .alignment = alignment}});
  CHECK(bits(address_of(member)) % alignment == 8);
  const Block& block = *table.find(member)->block;
  CHECK(DeviceRange{block.address, block.size}.contains({address_of(member), size}));
}

TEST_CASE_METHOD(Fixture, "members of a group keep their distance and are counted apart") {
  const HostRange first{0x1000, 4};
  const HostRange last{0x9000, 4};
  entered({{.range = first, .group = 7}, {.range = last, .group = 7}});
  CHECK(address_of(last) - address_of(first) == last.begin - first.begin);
  exit(construct_of({{.range = first}}));
  CHECK(blocks.live.size() == 1);

  CHECK(refused(construct_of({{.range = first, .group = 0}, {.range = last, .group = 0}}),
                Scope::queued_kernel)
            .cause == Refusal::Cause::scattered_members);
}

TEST_CASE_METHOD(Fixture, "a pointer one past the end translates, and one further does not") {
  entered({{.range = grid}});
  Construct construct;
  construct.add(Argument::address(grid.end(), {grid.end(), 0}));
  construct.add(Argument::address(grid.end() + 1, {grid.end() + 1, 0}));
  REQUIRE_FALSE(enter(construct));
  CHECK(construct.arguments[0].value == bits(address_of(grid) + grid.size));
  CHECK(construct.arguments[1].value == grid.end() + 1);
}

TEST_CASE_METHOD(Fixture, "a region does not release what it found absent") {
  const Construct region = entered({{.range = grid, .if_absent = IfAbsent::skip}});
  entered({{.range = grid}});
  exit(region);
  CHECK(table.find(grid) != nullptr);
}

TEST_CASE_METHOD(Fixture, "an empty section is present for as long as its region lasts") {
  Construct use;
  use.add(Argument::address(scalar.begin, {scalar.begin, 1}));
  use.arguments.front().if_absent = Argument::IfAbsent::fail;
  const Construct region = entered(
      {{.range = {scalar.begin, 0}, .if_absent = IfAbsent::note, .counter = Counter::none}});
  CHECK_FALSE(enter(use));
  CHECK(table.size() == 0);
  exit(region);
  CHECK(refused(use).cause == Refusal::Cause::absent);
}

TEST_CASE_METHOD(Fixture, "mapping a link global sets its pointer") {
  const DeviceAddress pointer{0x7000};
  table.linked_globals().add({grid, pointer, LinkedGlobal::Reached::through_pointer});
  const HostRange section{grid.begin + 64, 64};
  entered({{.range = section}});
  CHECK(plan.patches == std::vector<Patch>{{pointer, bits(address_of(section)) - 64}});
}

TEST_CASE_METHOD(Fixture,
                 "another queue waits for a mapping's upload, and its download for kernels") {
  const Construct region = entered({{.range = grid, .copy = Copy::both}}, Scope::blocking_kernel);
  const Ticket upload{queue, sequence};
  queue = 1;
  const Construct other = entered({{.range = grid, .copy = Copy::both}});
  CHECK(plan.after == std::vector{upload});

  queue = 0;
  exit(region, Scope::blocking_kernel);
  const Ticket launched{queue, sequence};
  queue = 1;
  exit(other);
  CHECK(plan.after == std::vector{upload, launched});
}

}  // namespace
}  // namespace ferry::test
