#include "runtime/device/refusal_message.hpp"

#include <numeric>

namespace ferry {
namespace {

std::string describe_shortfall(const Construct& construct, const Plan& plan, DeviceState& state) {
  HostRange largest;
  for (const Item& item : construct.items) {
    if (item.range.size > largest.size && state.table.find(item.range) == nullptr) {
      largest = item.range;
    }
  }
  const std::uint64_t capacity = state.backend.info().memory_bytes;
  const bool limited = state.memory.limit() < capacity;
  return text("out of device memory on {}: {} more are needed{}, with {} in use of {} {}",
              state.backend.label(),
              size_text(std::accumulate(plan.missing.begin(), plan.missing.end(), std::size_t{0})),
              largest.empty() ? "" : text(", above all for {}", describe(largest)),
              size_text(state.memory.arena().zone().used_bytes()),
              size_text(limited ? state.memory.limit() : capacity),
              limited ? "that FERRY_MEMORY_LIMIT allows" : "on the device");
}

}  // namespace

std::string describe(const Refusal& refusal, const Construct& construct, const Plan& plan,
                     DeviceState& state) {
  const std::string& device = state.backend.label();
  switch (refusal.cause) {
    case Refusal::Cause::invalid_range:
      return text("{} bytes at {:#x} are more than memory has; is a section's length negative?",
                  refusal.asked.size, refusal.asked.begin);
    case Refusal::Cause::absent:
      return text("{} is not present on {}; map it first", describe(refusal.asked), device);
    case Refusal::Cause::partly_present:
      return text(
          "{} is only partly present on {}: it overlaps the mapping of {}; name a section within "
          "that, or unmap it first",
          describe(refusal.asked), device, describe(refusal.found));
    case Refusal::Cause::scattered_members:
      return text(
          "{} and {} are members of one struct, but were not mapped together on {}; map them in "
          "one construct",
          describe(refusal.asked), describe(refusal.found), device);
    case Refusal::Cause::not_attached:
      return text("the pointer at {:#x} was detached on {} while a region had it attached",
                  refusal.asked.begin, device);
    case Refusal::Cause::shortfall:
      break;
  }
  return describe_shortfall(construct, plan, state);
}

}  // namespace ferry
