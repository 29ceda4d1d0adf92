// Random constructs go to the planner and to the model. The plans are carried out on imaginary
// memory, and after each step the two must agree on presence, counts, attachments and every word.
#include <algorithm>
#include <catch2/catch.hpp>
#include <map>
#include <set>
#include <utility>

#include "testsuite/unit/mapping_model.hpp"
#include "testsuite/unit/planner_fixture.hpp"
#include "testsuite/unit/random.hpp"

namespace ferry::test {
namespace {

constexpr HostRange memory{0x1000, std::size_t{96} * 8};

class Comparison : PlannerFixture {
 public:
  explicit Comparison(int seed) : random_(seed) {
    for (HostAddress word = memory.begin; word < memory.end(); word += 8) write_host(word);
  }

  void step() {
    switch (random_.below(8)) {
      case 0:
        enter_both(random_construct(Counter::dynamic));
        break;
      case 1:
        if (auto region = enter_both(
                random_construct(random_.among({Counter::structured, Counter::dynamic})))) {
          regions_.push_back(*std::move(region));
        }
        break;
      case 2:
      case 3:
        end_region();
        break;
      case 4:
      case 5: {
        const Construct construct = random_construct(Counter::dynamic);
        agree(exit(construct), model_.exit(construct));
        break;
      }
      case 6: {
        const Construct construct = random_construct(Counter::dynamic);
        agree(update(construct), model_.update(construct));
        break;
      }
      default:
        write_host(random_word());
        write_device(random_word());
    }
    compare();
  }

  /// How often each outcome was seen, so that the test can tell that it has covered them.
  std::map<Refusal::Cause, int> refusals;
  int downloads = 0;
  int patches = 0;

 private:
  HostAddress random_word() { return memory.begin + (8 * random_.below(memory.size / 8)); }

  HostRange random_range() {
    HostRange around = memory;
    if (!model_.entries.empty() && !random_.one_in(3)) {
      around = model_.entries[random_.below(model_.entries.size())].range;
      if (random_.one_in(2)) return around;
    }
    const HostAddress begin = around.begin + (8 * random_.below(around.size / 8));
    return HostRange{begin, 8 * (1 + random_.below(8))}.intersection(around);
  }

  Construct random_construct(Counter counter) {
    Construct construct;
    construct.counting = random_.among({Counting::once, Counting::per_item});
    const std::size_t count = random_.below(4);
    for (std::size_t index = 0; index < count; ++index) {
      using enum IfAbsent;
      construct.add(Item{.range = random_range(),
                         .copy = copy_of(random_.one_in(2), random_.one_in(2)),
                         .if_absent = random_.among({create, create, create, skip, fail}),
                         .counter = counter,
                         .always = random_.one_in(5),
                         // Among several items, which part is present would depend on their order.
                         .implicit = count == 1 && random_.one_in(3),
                         .finalize = counter == Counter::dynamic && random_.one_in(3)});
    }
    if (random_.one_in(2)) {
      const HostAddress slot = random_range().begin;
      const auto attached = model_.attached.find(slot);
      const HostAddress target = attached != model_.attached.end() && random_.one_in(2)
                                     ? attached->second.target
                                     : random_range().begin;
      construct.add(
          Link{.slot = {slot, 8},
               .value = target,
               .pointee = {target, 1},
               .when = random_.among({Attach::counted, Attach::counted, Attach::if_changed}),
               .finalize = random_.one_in(4)});
    }
    return construct;
  }

  /// The planner's and the model's view of a region.
  using Region = std::pair<Construct, Construct>;

  std::optional<Region> enter_both(const Construct& construct) {
    Region region{construct, construct};
    blocks.allowance = random_.one_in(10) ? 0 : 10;
    const Planner::Outcome outcome = enter(region.first);
    if (outcome && outcome->cause == Refusal::Cause::shortfall) {
      REQUIRE(blocks.allowance == 0);
      ++refusals[outcome->cause];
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
    REQUIRE(outcome.has_value() == !causes.empty());
    if (outcome) {
      REQUIRE(causes.contains(outcome->cause));
      ++refusals[outcome->cause];
      return;
    }
    for (const auto& [host, device, name] : plan.uploads)
      move(host_, host.begin, device_, bits(device), host.size);
    for (const auto& [device, value] : plan.patches) device_[bits(device)] = value;
    for (const auto& [host, device, name] : plan.downloads)
      move(device_, bits(device), host_, host.begin, host.size);
    downloads += static_cast<int>(plan.downloads.size());
    patches += static_cast<int>(plan.patches.size());
  }

  static void move(const Words& from, std::uint64_t source, Words& to, std::uint64_t target,
                   std::size_t bytes) {
    for (std::size_t offset = 0; offset < bytes; offset += 8) {
      to.erase(target + offset);
      if (from.contains(source + offset)) to[target + offset] = from.at(source + offset);
    }
  }

  void write_host(HostAddress word) { host_[word] = model_.host[word] = random_.below(1000); }

  void write_device(HostAddress word) {
    const Mapping* mapping = table.find(HostRange{word, 8});
    if (mapping == nullptr || model_.attached.contains(word)) return;
    device_[bits(mapping->translate(word))] = model_.device[word] = random_.below(1000);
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
    REQUIRE(table.size() == model_.entries.size());
    REQUIRE(host_ == model_.host);
    std::map<const Block*, std::uint32_t> users;
    for (const MappingModel::Entry& entry : model_.entries) {
      const Mapping* mapping = table.find(entry.range);
      REQUIRE((mapping != nullptr && mapping->host == entry.range));
      REQUIRE(std::pair(mapping->references.structured(), mapping->references.dynamic()) ==
              std::pair(entry.structured, entry.dynamic));
      REQUIRE(DeviceRange{mapping->block->address, mapping->block->size}.contains(
          mapping->device_range()));
      ++users[mapping->block];
      for (HostAddress word = entry.range.begin; word < entry.range.end(); word += 8) {
        const bool indexed = table.find(DeviceRange{mapping->translate(word), 8}) == mapping;
        if (!indexed || !same_word(*mapping, word)) FAIL("the word at " << word << " differs");
      }
    }
    REQUIRE(std::ranges::all_of(blocks.live, [&](const Block& block) {
      return block.users > 0 && block.users == users[&block];
    }));
    REQUIRE(users.size() == blocks.live.size());
  }

  Random random_;
  MappingModel model_;
  Words host_;
  Words device_;
  std::vector<Region> regions_;
};

TEST_CASE("the planner and the present table follow the model", "[property]") {
  const int seed = GENERATE(range(1, 41));
  Comparison comparison(seed);
  for (int step = 0; step < 1000; ++step) {
    CAPTURE(seed, step);
    comparison.step();
  }
  using enum Refusal::Cause;
  CHECK(std::min({comparison.refusals[absent], comparison.refusals[partly_present],
                  comparison.refusals[shortfall], comparison.downloads, comparison.patches}) > 0);
}

TEST_CASE("a pointer matches if and only if some extended range holds it", "[property]") {
  Random random(GENERATE(range(1, 6)));
  PresentTable table;
  std::multimap<const Mapping*, HostAddress> bases;
  for (int step = 0; step < 1000; ++step) {
    const HostRange range{100 + random.below(1000), 1 + random.below(8)};
    if (bases.size() > 20) {
      Mapping& ended = *table.find(bases.begin()->first->host);
      bases.erase(&ended);
      table.erase(ended);
    }
    Mapping* mapping = table.find(range);
    if (mapping == nullptr) mapping = &table.insert(range, Owner::ferry);
    table.extend(*mapping, bases.emplace(mapping, range.begin - 60 + random.below(120))->second);

    const HostAddress pointer = 1 + random.below(1200);
    std::set<const Mapping*> matches;
    for (const auto& [section, base] : bases) {
      const HostRange host = section->host;
      if (std::min(base, host.begin) <= pointer && pointer <= std::max(base, host.end()))
        matches.insert(section);
    }
    const Mapping* found = table.find_pointee({pointer, 0});
    REQUIRE((found == nullptr ? matches.empty() : matches.contains(found)));
  }
}

}  // namespace
}  // namespace ferry::test
