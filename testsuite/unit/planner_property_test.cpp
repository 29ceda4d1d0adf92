// Random constructs go to the planner and to the model. The plans are carried out on imaginary
// memory, and after each step the two must agree on presence, counts, attachments and every word.
#include <algorithm>
#include <catch2/catch.hpp>
#include <deque>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "testsuite/unit/mapping_model.hpp"
#include "testsuite/unit/planner_fixture.hpp"
#include "testsuite/unit/property.hpp"

namespace ferry::test {
namespace {

constexpr HostRange memory{0x1000, std::size_t{96} * 8};

constexpr std::size_t memory_words = memory.size / 8;

/// A range, in terms of the mappings that there are when its turn comes.
struct RangeChoice {
  bool anywhere;
  std::size_t mapping;
  bool whole;
  std::size_t first_word;
  std::size_t words;

  static RangeChoice choose(Choices& choices) {
    return {.anywhere = choices.one_in("anywhere", 3),
            .mapping = choices.below("mapping", memory_words),
            .whole = choices.one_in("whole", 2),
            .first_word = choices.below("first_word", memory_words),
            .words = 1 + choices.below("words", 8)};
  }
};

struct ItemChoice {
  RangeChoice range;
  Item item;

  static ItemChoice choose(Choices& choices) {
    using enum IfAbsent;
    return {
        RangeChoice::choose(choices),
        {.copy = choices.among("copy", {Copy::none, Copy::to_device, Copy::to_host, Copy::both}),
         .if_absent = choices.among("if_absent", {create, create, create, skip, fail}),
         .always = choices.one_in("always", 5),
         .implicit = choices.one_in("implicit", 3),
         .finalize = choices.one_in("finalize", 3)}};
  }
};

struct LinkChoice {
  bool is_there;
  RangeChoice slot;
  bool keeps_target;
  RangeChoice target;
  Attach when;
  bool finalize;

  static LinkChoice choose(Choices& choices) {
    using enum Attach;
    return {.is_there = choices.one_in("link", 2),
            .slot = RangeChoice::choose(choices),
            .keeps_target = choices.one_in("keeps_target", 2),
            .target = RangeChoice::choose(choices),
            .when = choices.among("when", {counted, counted, if_changed}),
            .finalize = choices.one_in("detaches_all", 4)};
  }
};

struct PlannerStep {
  enum class Action : std::uint8_t { enter, begin_region, end_region, exit, update, write };
  Action action;
  Counter region_counter;
  Counting counting;
  bool lacks_memory;
  std::size_t item_count;
  std::array<ItemChoice, 3> items;
  LinkChoice link;
  HostAddress host_word;
  HostAddress device_word;

  static PlannerStep choose(Choices& choices) {
    using enum Action;
    return {.action = choices.among(
                "action", {enter, begin_region, end_region, end_region, exit, exit, update, write}),
            .region_counter = choices.among("counter", {Counter::structured, Counter::dynamic}),
            .counting = choices.among("counting", {Counting::once, Counting::per_item}),
            .lacks_memory = choices.one_in("lacks_memory", 10),
            .item_count = choices.below("items", 4),
            .items = {ItemChoice::choose(choices), ItemChoice::choose(choices),
                      ItemChoice::choose(choices)},
            .link = LinkChoice::choose(choices),
            .host_word = memory.begin + (8 * choices.below("host_word", memory_words)),
            .device_word = memory.begin + (8 * choices.below("device_word", memory_words))};
  }
};

/// How often each outcome was seen, so that the test can tell that it has covered them.
struct Coverage {
  std::map<Refusal::Cause, int> refusals;
  int downloads = 0;
  int patches = 0;
};

class Comparison : PlannerFixture {
 public:
  explicit Comparison(Coverage& coverage) : coverage_(coverage) {
    for (HostAddress word = memory.begin; word < memory.end(); word += 8) write_host(word);
  }

  void take(const PlannerStep& step) {
    using Action = PlannerStep::Action;
    const Construct construct = construct_for(
        step, step.action == Action::begin_region ? step.region_counter : Counter::dynamic);
    blocks.allowance = step.lacks_memory ? 0 : 10;
    switch (step.action) {
      case Action::enter:
        enter_both(construct);
        break;
      case Action::begin_region:
        if (auto region = enter_both(construct)) regions_.push_back(*std::move(region));
        break;
      case Action::end_region:
        end_region();
        break;
      case Action::exit:
        agree(exit(construct), model_.exit(construct));
        break;
      case Action::update:
        agree(update(construct), model_.update(construct));
        break;
      case Action::write:
        write_host(step.host_word);
        write_device(step.device_word);
    }
    compare();
  }

 private:
  [[nodiscard]] HostRange range_for(const RangeChoice& choice) const {
    HostRange around = memory;
    if (!model_.entries.empty() && !choice.anywhere) {
      around = model_.entries[choice.mapping % model_.entries.size()].range;
      if (choice.whole) return around;
    }
    const HostAddress begin = around.begin + (8 * choice.first_word % around.size);
    return HostRange{begin, 8 * choice.words}.intersection(around);
  }

  [[nodiscard]] Construct construct_for(const PlannerStep& step, Counter counter) const {
    Construct construct;
    construct.counting = step.counting;
    for (auto [range, item] : std::span(step.items).first(step.item_count)) {
      item.range = range_for(range);
      item.counter = counter;
      // Among several items, which part is present would depend on their order.
      item.implicit &= step.item_count == 1;
      item.finalize &= counter == Counter::dynamic;
      construct.add(item);
    }
    if (step.link.is_there) {
      const HostAddress slot = range_for(step.link.slot).begin;
      const auto attached = model_.attached.find(slot);
      const HostAddress target = attached != model_.attached.end() && step.link.keeps_target
                                     ? attached->second.target
                                     : range_for(step.link.target).begin;
      construct.add(Link{.slot = {slot, 8},
                         .value = target,
                         .pointee = {target, 1},
                         .when = step.link.when,
                         .finalize = step.link.finalize});
    }
    return construct;
  }

  /// The planner's and the model's view of a region.
  using Region = std::pair<Construct, Construct>;

  std::optional<Region> enter_both(const Construct& construct) {
    Region region{construct, construct};
    const Planner::Outcome outcome = enter(region.first);
    if (outcome && outcome->cause == Refusal::Cause::shortfall) {
      RC_ASSERT(blocks.allowance == 0U);
      ++coverage_.refusals[outcome->cause];
      return {};
    }
    agree(outcome, model_.enter(region.second));
    return outcome ? std::nullopt : std::optional(std::move(region));
  }

  void end_region() {
    if (regions_.empty()) return;
    agree(exit(regions_.back().first), model_.exit(regions_.back().second));
    regions_.pop_back();
  }

  void agree(const Planner::Outcome& outcome, const MappingModel::Causes& causes) {
    RC_ASSERT(outcome.has_value() == !causes.empty());
    if (outcome) {
      RC_ASSERT(causes.contains(outcome->cause));
      ++coverage_.refusals[outcome->cause];
      return;
    }
    for (const auto& [host, device, name] : plan.uploads)
      move(host_, host.begin, device_, bits(device), host.size);
    for (const auto& [device, value] : plan.patches) device_[bits(device)] = value;
    for (const auto& [host, device, name] : plan.downloads)
      move(device_, bits(device), host_, host.begin, host.size);
    coverage_.downloads += static_cast<int>(plan.downloads.size());
    coverage_.patches += static_cast<int>(plan.patches.size());
  }

  static void move(const Words& from, std::uint64_t source, Words& to, std::uint64_t target,
                   std::size_t bytes) {
    for (std::size_t offset = 0; offset < bytes; offset += 8) {
      to.erase(target + offset);
      if (from.contains(source + offset)) to[target + offset] = from.at(source + offset);
    }
  }

  void write_host(HostAddress word) { host_[word] = model_.host[word] = ++last_value_; }

  void write_device(HostAddress word) {
    const Mapping* mapping = table.find(HostRange{word, 8});
    if (mapping == nullptr || model_.attached.contains(word)) return;
    device_[bits(mapping->translate(word))] = model_.device[word] = ++last_value_;
  }

  [[nodiscard]] bool same_word(const Mapping& mapping, HostAddress word) {
    const auto actual = device_.find(bits(mapping.translate(word)));
    const Attachment* attachment = table.find_attachment(word);
    const auto pointer = model_.attached.find(word);
    if (pointer == model_.attached.end()) {
      const auto expected = model_.device.find(word);
      return attachment == nullptr &&
             (actual == device_.end()
                  ? expected == model_.device.end()
                  : expected != model_.device.end() && expected->second == actual->second);
    }
    if (attachment == nullptr || attachment->count != pointer->second.count) return false;
    const HostRange target{pointer->second.target, 1};
    const MappingModel::Entry* pointee = model_.overlapping(target);
    const bool dangles = pointee == nullptr || pointee->serial != pointer->second.pointee_serial;
    return dangles || actual->second == bits(table.find(target)->translate(target.begin));
  }

  void compare() {
    RC_ASSERT(table.size() == model_.entries.size());
    RC_ASSERT(host_ == model_.host);
    std::map<const Block*, std::uint32_t> users;
    for (const MappingModel::Entry& entry : model_.entries) {
      const Mapping* mapping = table.find(entry.range);
      if (mapping == nullptr) RC_FAIL("a mapping of the model is absent");
      RC_ASSERT(mapping->host == entry.range);
      RC_ASSERT(std::pair(mapping->references.structured(), mapping->references.dynamic()) ==
                std::pair(entry.structured, entry.dynamic));
      const DeviceRange block_range{mapping->block->address, mapping->block->size};
      RC_ASSERT(block_range.contains(mapping->device_range()));
      ++users[mapping->block];
      for (HostAddress word = entry.range.begin; word < entry.range.end(); word += 8) {
        const bool indexed = table.find(DeviceRange{mapping->translate(word), 8}) == mapping;
        if (!indexed || !same_word(*mapping, word))
          RC_FAIL("the word at " + std::to_string(word) + " differs");
      }
    }
    for (const Block& block : blocks.live)
      RC_ASSERT((block.users > 0 && block.users == users[&block]));
    RC_ASSERT(users.size() == blocks.live.size());
  }

  Coverage& coverage_;
  std::uint64_t last_value_ = 0;
  MappingModel model_;
  Words host_;
  Words device_;
  std::vector<Region> regions_;
};

TEST_CASE("the planner and the present table follow the model", "[property]") {
  Coverage seen;
  check_steps<PlannerStep>({.cases = 60, .most_steps = 1000}, [&](const auto& steps) {
    Comparison comparison(seen);
    for (const PlannerStep& step : steps) comparison.take(step);
  });
  using enum Refusal::Cause;
  CHECK(std::min({seen.refusals[absent], seen.refusals[partly_present], seen.refusals[shortfall],
                  seen.downloads, seen.patches}) > 40);
}

/// Maps a section that was cut from `base`, and then looks for a pointer.
struct SectionStep {
  HostRange section;
  HostAddress base;
  HostAddress pointer;

  static SectionStep choose(Choices& choices) {
    const HostRange section{100 + choices.below("begin", 1000), 1 + choices.below("size", 8)};
    return {section, section.begin - 60 + choices.below("base", 120),
            1 + choices.below("pointer", 1200)};
  }
};

void follow_extended_ranges(const std::vector<SectionStep>& steps) {
  PresentTable table;
  std::deque<std::pair<Mapping*, HostAddress>> bases;
  for (const SectionStep& step : steps) {
    if (bases.size() > 20) {
      Mapping* ended = bases.front().first;
      std::erase_if(bases, [ended](const auto& base) { return base.first == ended; });
      table.erase(*ended);
    }
    Mapping* mapping = table.find(step.section);
    if (mapping == nullptr) mapping = &table.insert(step.section, Owner::ferry);
    table.extended_ranges().add(*mapping, step.base);
    bases.emplace_back(mapping, step.base);

    std::set<const Mapping*> matches;
    for (const auto& [section, base] : bases) {
      const HostRange host = section->host;
      if (std::min(base, host.begin) <= step.pointer && step.pointer <= std::max(base, host.end()))
        matches.insert(section);
    }
    const Mapping* found = table.find_pointee({step.pointer, 0});
    RC_ASSERT((found == nullptr ? matches.empty() : matches.contains(found)));
  }
}

TEST_CASE("a pointer matches if and only if some extended range holds it", "[property]") {
  check_steps<SectionStep>({.cases = 10, .most_steps = 1000}, follow_extended_ranges);
}

}  // namespace
}  // namespace ferry::test
