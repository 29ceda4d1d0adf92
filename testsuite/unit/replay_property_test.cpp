// The same launches go to one environment as kept constructs, and to another as new ones, which
// only the planner sees. Their plans, their tables and their blocks must agree.
#include <algorithm>
#include <catch2/catch.hpp>
#include <map>
#include <set>
#include <span>
#include <tuple>

#include "mapping/replay/data_environment.hpp"
#include "testsuite/unit/property.hpp"

namespace ferry::test::replay {
namespace {

/// Few enough that constructs meet each other's data.
constexpr std::size_t array_count = 6;
constexpr std::size_t kernel_count = 3;

/// Arrays lie in pairs that touch. The last is too large for a pack.
HostRange choose_range(Choices& choices) {
  const std::size_t array = choices.below("array", array_count);
  const HostRange whole{0x10000 + (array / 2 * 0x1000) + (array % 2 * 64),
                        array + 1 == array_count ? std::size_t{1} << 20U : 64};
  return choices.among("part", {whole, whole, whole, whole, HostRange{whole.begin, 8},
                                HostRange{whole.begin + 16, 32}, HostRange{whole.begin, 0}});
}

struct Clause {
  Item item;
  Argument::Kind kind;
  Argument::IfAbsent if_absent;
  bool has_link;
  Link link;
  HostAddress base;

  static Clause choose(Choices& choices) {
    using enum IfAbsent;
    using Kind = Argument::Kind;
    const HostRange range = choose_range(choices);
    const HostAddress base = range.begin - choices.among("bias", {0U, 0U, 0U, 16U, 100U});
    return {
        .item = {.range = range,
                 .copy = choices.among("copy",
                                       {Copy::none, Copy::to_device, Copy::to_host, Copy::both}),
                 .if_absent =
                     choices.among("if_absent", {create, create, create, create, skip, fail}),
                 .counter = choices.among("counter", {Counter::structured, Counter::dynamic}),
                 .always = choices.one_in("always", 5),
                 .implicit = choices.one_in("implicit", 3),
                 .holds_pointers = choices.one_in("holds_pointers", 8)},
        .kind = choices.among("kind", {Kind::address, Kind::address, Kind::address, Kind::address,
                                       Kind::literal, Kind::private_copy, Kind::scratch}),
        .if_absent =
            choices.among("argument", {Argument::IfAbsent::keep, Argument::IfAbsent::null}),
        .has_link = choices.one_in("has_link", 3),
        .link = {.slot = {choose_range(choices).begin, choices.among("slot", {8U, 8U, 24U})},
                 .value = base,
                 .pointee = {range.begin, choices.below("pointee", 2)},
                 .when = choices.among(
                     "when", {Attach::counted, Attach::if_new, Attach::if_changed, Attach::always}),
                 .if_absent = choices.among(
                     "dangling",
                     {Link::IfAbsent::leave, Link::IfAbsent::host_value, Link::IfAbsent::null})},
        .base = base};
  }

  void add_to(Construct& construct) const {
    switch (kind) {
      case Argument::Kind::address: {
        Argument argument = Argument::address(base, item.range, construct.add(item));
        argument.if_absent = if_absent;
        construct.add(argument);
        construct.add(SectionBase{base, item.range.begin});
        if (has_link) construct.add(link);
        break;
      }
      case Argument::Kind::private_copy:
        construct.add(Argument::private_copy(base, item.range, 8));
        break;
      case Argument::Kind::scratch:
        construct.add(Argument::scratch(item.range.size));
        break;
      default:
        construct.add(Argument::literal(0));
    }
  }
};

struct Directive {
  std::size_t count;
  std::array<Clause, 4> clauses;
  Counting counting;
  bool has_table;

  static Directive choose(Choices& choices) {
    return {1 + choices.below("clauses", 4),
            {Clause::choose(choices), Clause::choose(choices), Clause::choose(choices),
             Clause::choose(choices)},
            choices.among("counting", {Counting::once, Counting::per_item}),
            choices.one_in("has_table", 2)};
  }

  void decode_into(Construct& construct) const {
    construct.counting = counting;
    for (const Clause& clause : std::span(clauses).first(count)) clause.add_to(construct);
    if (has_table) return construct.pass(Argument::table(0, static_cast<std::uint32_t>(count)));
    for (std::uint32_t index = 0; index < count; ++index) construct.parameters.push_back(index);
  }
};

struct Program {
  std::array<Directive, kernel_count> kernels;

  static Program choose(Choices& choices) {
    return {{Directive::choose(choices), Directive::choose(choices), Directive::choose(choices)}};
  }
};

struct Step {
  enum class Action : std::uint8_t { none, look, enter, exit, update };
  /// What some thread does, before the launches or else while the last one's kernel runs.
  Action action;
  bool interrupts;
  Clause data;
  QueueId data_queue;
  std::size_t kernel;
  std::size_t launches;
  QueueId queue;
  Scope scope;
  Plan::Gather gather;
  /// Moves the next blocks elsewhere.
  std::size_t first_place;

  static Step choose(Choices& choices) {
    using enum Action;
    return {.action = choices.among("action", {none, look, enter, enter, exit, exit, update}),
            .interrupts = choices.one_in("interrupts", 4),
            .data = Clause::choose(choices),
            .data_queue = choices.among("data_queue", {0U, 1U}),
            .kernel = choices.below("kernel", kernel_count),
            .launches = 1 + choices.below("launches", 6),
            .queue = choices.among("queue", {0U, 1U}),
            .scope = choices.among("scope", {Scope::blocking_kernel, Scope::queued_kernel}),
            .gather = choices.among(
                "gather", {Plan::Gather::nothing, Plan::Gather::nothing, Plan::Gather::named}),
            .first_place = choices.below("first_place", 3)};
  }
};

/// Gives addresses out again, as a pool does.
class ReusedBlocks final : public BlockSource {
 public:
  Block* take(std::size_t bytes) override {
    auto place = static_cast<SlabId>(first_place);
    while (live.contains(place)) ++place;
    return &(
        live[place] = {.address = DeviceAddress{0xd000'0000'0000 + (std::uint64_t{place} << 24U)},
                       .size = align_up(bytes, block_alignment),
                       .slab = place});
  }
  void put_back(Block& block) override { live.erase(SlabId{block.slab}); }

  std::map<SlabId, Block> live;
  std::size_t first_place = 0;
};

struct World {
  Ticket next_ticket(QueueId queue) { return {queue, ++sequence}; }

  void release(Plan& plan) {
    for (Block* block : plan.releases) blocks.put_back(*block);
    plan.releases.clear();
  }

  void act(const Step& step) {
    Construct construct;
    Clause clause = step.data;
    clause.kind = Argument::Kind::address;
    clause.item.counter = Counter::dynamic;
    clause.add_to(construct);
    const Ticket now = next_ticket(step.data_queue);
    data_plan.clear();
    if (step.action == Step::Action::look) environment.table();
    if (step.action == Step::Action::enter)
      environment.enter(construct, Scope::data, blocks, now, data_plan);
    if (step.action == Step::Action::exit) environment.exit(construct, Scope::data, now, data_plan);
    if (step.action == Step::Action::update) environment.update(construct, now, data_plan);
    release(data_plan);
  }

  /// All that later plans depend on.
  auto state() {
    std::vector<std::vector<std::uint64_t>> lines;
    PresentTable& table = environment.table();
    table.for_each([&](const Mapping& mapping) {
      lines.push_back({mapping.host.begin, mapping.host.size, bits(mapping.device),
                       mapping.references.structured(), mapping.references.dynamic(),
                       mapping.ready.sequence, mapping.last_kernel.sequence, mapping.attachments,
                       mapping.several_kernels, mapping.named_by_kernel, mapping.is_extended,
                       static_cast<std::uint64_t>(mapping.role)});
    });
    for (const auto& [place, block] : blocks.live)
      lines.push_back({place, block.size, block.users, block.shared});
    std::ranges::sort(lines);
    return lines;
  }

  DataEnvironment environment{Spacing::tight, 0};
  ReusedBlocks blocks;
  Plan kernel_plan;
  Plan data_plan;
  std::uint64_t sequence = 0;
};

auto work_in(const Plan& plan) {
  std::set<std::tuple<SlabId, bool, bool>> reach;
  for (const Reached& reached : plan.reach)
    reach.emplace(reached.slab, reached.writes, reached.lasting);
  return std::tuple(plan.pack.begin, plan.pack.size, plan.pack_is_table, plan.uploads, plan.patches,
                    plan.downloads, plan.after_blocking_kernels, reach);
}

class Comparison {
 public:
  explicit Comparison(const Program& program) : program_(program) {
    for (std::size_t kernel = 0; kernel < kernel_count; ++kernel)
      program.kernels[kernel].decode_into(*kept_[kernel]);
  }

  void take(const Step& step) {
    if (!step.interrupts) act(step);
    for (std::size_t left = step.launches; left > 0; --left) {
      planned_.blocks.first_place = replayed_.blocks.first_place = step.first_place * left % 3;
      launch(step, step.interrupts && left == 1);
      RC_ASSERT(planned_.state() == replayed_.state());
    }
  }

  [[nodiscard]] std::uint64_t replays() const {
    std::uint64_t total = 0;
    for (const KeptConstruct& kept : kept_) total += kept.replays();
    return total;
  }

 private:
  void act(const Step& step) {
    if (step.action == Step::Action::none) return;
    planned_.act(step);
    replayed_.act(step);
    RC_ASSERT((work_in(planned_.data_plan) == work_in(replayed_.data_plan)));
    RC_ASSERT(planned_.data_plan.writes_seen_memory == replayed_.data_plan.writes_seen_memory);
  }

  /// The tickets that the plans wait for must be the same, from the launch's entry on.
  void compare_plans() {
    RC_ASSERT((work_in(planned_.kernel_plan) == work_in(replayed_.kernel_plan)));
    for (const Ticket ticket : planned_.kernel_plan.after) planned_waits_.insert(ticket.sequence);
    for (const Ticket ticket : replayed_.kernel_plan.after) replayed_waits_.insert(ticket.sequence);
    RC_ASSERT((planned_waits_ == replayed_waits_));
  }

  void launch(const Step& step, bool is_interrupted) {
    Construct fresh;
    program_.kernels[step.kernel].decode_into(fresh);
    Construct& kept = *kept_[step.kernel];
    for (std::size_t index = 0; index < fresh.arguments.size(); ++index) {
      if (fresh.arguments[index].kind == Argument::Kind::literal)
        fresh.arguments[index].value = kept.arguments[index].value = ++last_literal_;
    }
    const auto enter = [&](World& world, Construct& construct) {
      world.kernel_plan.gather = step.gather;
      const bool is_refused = world.environment
                                  .enter(construct, step.scope, world.blocks,
                                         world.next_ticket(step.queue), world.kernel_plan)
                                  .has_value();
      return is_refused ? Ticket{} : world.next_ticket(step.queue);
    };
    const Ticket kernel = enter(planned_, fresh);
    RC_ASSERT((enter(replayed_, kept) == kernel));
    if (kernel == Ticket{}) return;
    // Sequence 0 is always done.
    planned_waits_ = replayed_waits_ = {0};
    compare_plans();
    RC_ASSERT((planned_.kernel_plan.parameters == replayed_.kernel_plan.parameters));
    for (World* world : {&planned_, &replayed_}) world->release(world->kernel_plan);

    if (is_interrupted) act(step);
    RC_ASSERT(
        planned_.environment.exit(fresh, step.scope, kernel, planned_.kernel_plan).has_value() ==
        replayed_.environment.exit(kept, step.scope, kernel, replayed_.kernel_plan).has_value());
    compare_plans();
    for (World* world : {&planned_, &replayed_}) world->release(world->kernel_plan);
  }

  const Program& program_;
  std::array<KeptConstruct, kernel_count> kept_;
  World planned_;
  World replayed_;
  std::set<std::uint64_t> planned_waits_;
  std::set<std::uint64_t> replayed_waits_;
  std::uint64_t last_literal_ = 0;
};

TEST_CASE("a launch that follows its recipe does what the planner would", "[property]") {
  std::uint64_t replays = 0;
  check_with_setup<Program, Step>({.cases = 400, .most_steps = 60},
                                  [&](const Program& program, const std::vector<Step>& steps) {
                                    Comparison comparison(program);
                                    for (const Step& step : steps) comparison.take(step);
                                    replays += comparison.replays();
                                  });
  CHECK(replays > 10'000);
}

}  // namespace
}  // namespace ferry::test::replay
