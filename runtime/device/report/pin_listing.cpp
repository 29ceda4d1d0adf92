#include "runtime/device/report/pin_listing.hpp"

#include <algorithm>

#include "runtime/device/report/refusal_message.hpp"
#include "runtime/source/source_location.hpp"

namespace ferry {
namespace {

std::string words_for(const PinCause& cause) {
  const std::string place = locate(cause.site).full();
  switch (cause.kind) {
    case PinCause::Kind::use_device:
      return text("its address was handed out by `use_device` at {}", place);
    case PinCause::Kind::routine:
      return text("its address was handed out by {} at {}", cause.call, place);
    case PinCause::Kind::attachment:
      return text("attached to pinned data at {}", place);
    default:
      return text("pinned by {} at {}", cause.call, place);
  }
}

}  // namespace

PinListing::PinListing(PresentTable& table, const PinCauses& causes) {
  constexpr std::size_t most_listed = 4;
  table.for_each([&](const Mapping& mapping) {
    const std::optional<PinCause> cause = causes.of(mapping);
    if (!cause) return;
    if (cause->kind == PinCause::Kind::use_device) {
      ++clause_pins_;
      clause_bytes_ += mapping.host.size;
    }
    const auto place =
        std::ranges::upper_bound(largest_, mapping.host.size, std::greater(),
                                 [](const Pin& pin) { return pin.mapping.host.size; });
    largest_.insert(place, {mapping, *cause});
    if (largest_.size() > most_listed) largest_.pop_back();
  });
}

void PinListing::add_to(std::vector<std::string>& details, const VariableNames& names) const {
  if (largest_.empty()) return;
  details.emplace_back("the largest that are pinned:");
  for (const auto& [mapping, cause] : largest_)
    details.push_back(text("  {}; {}", describe(mapping, names), words_for(cause)));
  if (clause_pins_ == 0) return;
  const bool is_one = clause_pins_ == 1;
  details.push_back(
      text("{} {} ({}) {} once in `host_data` or a `use_device` clause; that outlasts the region, "
           "since the program may have kept the address",
           clause_pins_, is_one ? "mapping" : "mappings", size_text(clause_bytes_),
           is_one ? "is pinned because it was" : "are pinned because they were"));
}

void PinListing::add_remedy_to(std::vector<std::string>& details) const {
  if (largest_.empty()) return;
  details.emplace_back(
      "or: unpin data whose device address is no longer in use, with `ferry_advise(data, 0, "
      "FERRY_ADVISE_UNPIN, device)` from ferry/ferry.h or the Fortran module `ferry`");
}

}  // namespace ferry
