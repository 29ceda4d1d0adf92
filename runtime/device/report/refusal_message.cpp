#include "runtime/device/report/refusal_message.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>

#include "runtime/device/report/pin_listing.hpp"
#include "runtime/source/source_location.hpp"

namespace ferry {
namespace {

/// Copies of the few mappings for which `rank` is lowest.
template <class Rank>
std::vector<Mapping> first_by(PresentTable& table, Rank rank) {
  constexpr std::size_t most = 4;
  std::vector<Mapping> best;
  table.for_each([&](const Mapping& mapping) {
    best.insert(std::ranges::upper_bound(best, rank(mapping), {}, rank), mapping);
    if (best.size() > most) best.pop_back();
  });
  return best;
}

std::uint64_t distance(HostRange one, HostRange other) {
  return one.overlaps(other) ? 0 : 1 + one.hull(other).size - one.size - other.size;
}

void list(std::vector<std::string>& lines, const std::string& heading,
          const std::vector<Mapping>& mappings, const VariableNames& names) {
  if (!mappings.empty()) lines.push_back(heading);
  for (const Mapping& mapping : mappings) lines.push_back("  " + describe(mapping, names));
}

/// What takes most of the memory that a construct needs.
struct Culprit {
  HostRange range;
  const char* name = nullptr;
  enum class Kind : std::uint8_t { mapping, private_copy, scratch };
  Kind kind = Kind::mapping;
};

Culprit find_culprit(const Construct& construct, PresentTable& table) {
  Culprit largest;
  for (const Item& item : construct.items) {
    if (item.range.size > largest.range.size && table.find(item.range) == nullptr)
      largest = {item.range, item.name};
  }
  for (const Argument& argument : construct.arguments) {
    const bool is_own =
        argument.kind == Argument::Kind::scratch || argument.kind == Argument::Kind::private_copy;
    if (!is_own || argument.range.size <= largest.range.size) continue;
    // Scratch memory with a host address is a private variable without a value.
    largest = {argument.range, nullptr,
               argument.range.begin == 0 ? Culprit::Kind::scratch : Culprit::Kind::private_copy};
  }
  return largest;
}

std::string name_culprit(const Culprit& culprit, const Construct& construct,
                         const VariableNames& names) {
  if (culprit.kind == Culprit::Kind::scratch) {
    return text(
        "{} ({})",
        construct.scratch_use != nullptr ? construct.scratch_use->purpose : "the kernel's own use",
        size_text(culprit.range.size));
  }
  return (culprit.kind == Culprit::Kind::private_copy ? "a private copy of " : "") +
         names.describe(culprit.range, culprit.name);
}

std::string remedy_for(const Culprit& culprit, const Construct& construct, const char* otherwise) {
  const bool has_own = culprit.kind == Culprit::Kind::scratch && construct.scratch_use != nullptr;
  return text("try: {}", has_own ? construct.scratch_use->remedy : otherwise);
}

struct Wording {
  std::string problem;
  /// Introduces the mapping in the way.
  const char* conflict;
  const char* advice;
};

Wording wording_for(const Refusal& refusal, const std::string& data, const std::string& device) {
  switch (refusal.cause) {
    case Refusal::Cause::partly_present:
      return {text("{} is only partly present on {}", data, device), "it overlaps the mapping of",
              "map all of it there, name a section within that mapping here, or unmap it first"};
    case Refusal::Cause::scattered_members:
      return {
          text("{} and another member of its struct were not mapped together on {}", data, device),
          "the other is in", "map them in one construct"};
    case Refusal::Cause::not_attached:
      return {text("the pointer at {:#x} was detached on {} while a region had it attached",
                   refusal.asked.begin, device),
              "", "leave it attached until the region ends"};
    default:
      return {text("{} is not present on {}", data, device), "",
              "map it first, with `enter data` or a data region around this, and see that nothing "
              "unmaps it in between"};
  }
}

}  // namespace

std::string describe(const Mapping& mapping, const VariableNames& names) {
  const std::string data = names.describe(mapping.host, mapping.name);
  return mapping.owner == Owner::image
             ? data + ", a declared global"
             : text("{}, mapped at {}", data, locate(mapping.site).full());
}

Error Refusals::explain_shortfall(const Construct& construct, const Plan& plan, Lock& lock) const {
  const Culprit largest = find_culprit(construct, environment_.table());
  const std::uint64_t capacity = backend_.info().memory_bytes;
  const bool limited = memory_.pool().limit() < capacity;
  const std::size_t used = memory_.pool().arena().zone().used_bytes();
  const auto present =
      first_by(environment_.table(), [](const Mapping& mapping) { return ~mapping.host.size; });
  const PinListing pins(environment_.table(), memory_.pin_causes());

  const Unlocked unlocked(lock);
  const VariableNames names;
  std::vector<std::string> details;
  list(details, "the largest mappings:", present, names);
  pins.add_to(details, names);
  details.push_back(remedy_for(largest, construct,
                               memory_.pager() != nullptr
                                   ? "map smaller sections"
                                   : "`ferry run --oversubscribe`, which evicts what a kernel does "
                                     "not need; or unmap that yourself"));
  pins.add_remedy_to(details);
  return Error("out of device memory on {}: {} more are needed{}, with {} in use of {} {}",
               backend_.label(),
               size_text(std::accumulate(plan.missing.begin(), plan.missing.end(), std::size_t{0})),
               largest.range.empty() ? ""
                                     : ", above all for " + name_culprit(largest, construct, names),
               size_text(used), size_text(limited ? memory_.pool().limit() : capacity),
               limited ? "that FERRY_MEMORY_LIMIT allows" : "on the device")
      .with(details);
}

Error Refusals::explain_excess(const std::string& what, std::span<const Reached> reach,
                               Lock& lock) const {
  const auto [reached_bytes, pinned_bytes] = memory_.pager()->demand(reach);
  const std::uint64_t limit = memory_.pool().limit();
  std::set<SlabId> slabs;
  for (const Reached& reached : reach) slabs.insert(reached.slab);
  const auto largest = [&](auto is_wanted) {
    auto found = first_by(environment_.table(), [&](const Mapping& mapping) {
      return is_wanted(mapping) ? ~mapping.host.size : ~std::size_t{0};
    });
    std::erase_if(found, std::not_fn(is_wanted));
    return found;
  };
  const auto reached = largest([&](const Mapping& mapping) {
    return mapping.block != nullptr && slabs.contains(mapping.block->slab);
  });
  const PinListing pins(environment_.table(), memory_.pin_causes());

  const Unlocked unlocked(lock);
  const VariableNames names;
  std::vector<std::string> details;
  list(details, "the largest mappings among it, with what is attached to them:", reached, names);
  pins.add_to(details, names);
  details.emplace_back("try: map the data in smaller parts and use fewer at once");
  pins.add_remedy_to(details);
  return Error(
             "out of device memory on {}: {} does not fit, even with --oversubscribe: it takes "
             "{}{}, and {}",
             backend_.label(), what, size_text(reached_bytes),
             pinned_bytes == 0 ? "" : text(" beside {} that are pinned", size_text(pinned_bytes)),
             reached_bytes + pinned_bytes > limit ? text("the limit is {}", size_text(limit))
                                                  : "the device does not have that much free")
      .with(details);
}

Error Refusals::explain(const Refusal& refusal, const Construct& construct, const Plan& plan,
                        Lock& lock) const {
  if (refusal.cause == Refusal::Cause::shortfall) return explain_shortfall(construct, plan, lock);
  if (refusal.cause == Refusal::Cause::not_resident) {
    const Culprit largest = find_culprit(construct, environment_.table());
    std::string what = "the data of this one kernel";
    if (largest.kind == Culprit::Kind::scratch && construct.scratch_use != nullptr)
      what +=
          text(", with {} for {},", size_text(largest.range.size), construct.scratch_use->purpose);
    return explain_excess(what, plan.reach, lock);
  }
  const auto item = std::ranges::find(construct.items, refusal.asked, &Item::range);
  const char* name = item == construct.items.end() ? nullptr : item->name;
  std::vector<Mapping> nearest = first_by(environment_.table(), [&](const Mapping& mapping) {
    return mapping.host == refusal.found ? 0 : 1 + distance(mapping.host, refusal.asked);
  });

  const Unlocked unlocked(lock);
  const VariableNames names;
  if (refusal.cause == Refusal::Cause::invalid_range) {
    const std::string variable = names.name_of(refusal.asked, name);
    return Error("{} bytes at {:#x}{} are more than memory has; is a section's length negative?",
                 refusal.asked.size, refusal.asked.begin,
                 variable.empty() ? "" : " for " + in_quotes(variable));
  }
  const auto [problem, conflict, advice] =
      wording_for(refusal, names.describe(refusal.asked, name), backend_.label());
  std::vector<std::string> details;
  if (!nearest.empty() && nearest.front().host == refusal.found) {
    details.push_back(text("{} {}", conflict, describe(nearest.front(), names)));
    nearest.erase(nearest.begin());
  } else if (!refusal.found.empty()) {
    details.push_back(
        text("{} {}, from this construct", conflict, names.describe(refusal.found, nullptr)));
  } else if (nearest.empty()) {
    details.emplace_back("nothing is present there");
  }
  list(details, "the nearest mappings:", nearest, names);
  details.push_back(text("try: {}", advice));
  if (construct.overshoot_remedy != nullptr && refusal.found.contains(refusal.asked.begin))
    details.push_back(text("or: {}", construct.overshoot_remedy));
  if (locate(plan.site).line == 0)
    details.emplace_back("build with -g to get lines and more names");
  return Error("{}", problem).with(details);
}

}  // namespace ferry
