#include "runtime/check/report/causes.hpp"

#include <algorithm>

namespace ferry::check {
namespace {

/// A name changes from one procedure to the next, and an address from one time step to the next,
/// so either will do.
bool has_same_data(const Cause& cause, const Finding& finding, const Worded& words) {
  const bool has_same_name = !words.variable.empty() && words.variable == cause.words.variable;
  const Mapped* first = cause.facts.blamed_mapping();
  const Mapped* later = finding.blamed_mapping();
  if (first != nullptr && later != nullptr)
    return first->site == later->site && (has_same_name || first->host.begin == later->host.begin);
  if (first != nullptr || later != nullptr || cause.facts.other != finding.other) return false;
  return has_same_name ||
         (!finding.allocation.empty() && finding.allocation == cause.facts.allocation);
}

/// An update brings over what has been written by then. A clause serves the mapping's whole life.
bool is_same_missing_copy(const Finding& first, const Finding& later) {
  return first.mapping_has_ended ? later.mapping_has_ended
                                 : std::ranges::count(first.writers, later.other) != 0;
}

/// A wait covers what its queue has been given by then.
bool is_same_missing_wait(const Finding& first, const Finding& later) {
  if (first.own_queue && first.own_queue != later.own_queue) return false;
  if (first.other == later.other) return true;
  const bool is_same_sort = (first.request == nullptr) == (later.request == nullptr);
  return is_same_sort && first.queue == later.queue && later.work <= first.newest_work;
}

HostRange pointee_of(const Finding& finding) {
  if (finding.mapping) return finding.mapping->host;
  return finding.allocation.empty() ? finding.data : finding.allocation;
}

}  // namespace

void gather_pointees(std::vector<Finding>& findings) {
  for (Finding& finding : findings) {
    if (finding.bug != Bug::host_memory_in_kernel) continue;
    for (const Finding& other : findings) {
      if (other.bug == finding.bug && other.mapping.has_value() == finding.mapping.has_value() &&
          std::ranges::count(finding.pointees, pointee_of(other)) == 0)
        finding.pointees.push_back(pointee_of(other));
    }
  }
}

bool Cause::explains(const Finding& finding, const Worded& its_words) const {
  if (finding.bug != facts.bug) return false;
  const bool is_same_data = has_same_data(*this, finding, its_words);
  switch (finding.bug) {
    case Bug::stale_host_read:
    case Bug::stale_device_read:
      return is_same_data && is_same_missing_copy(facts, finding);
    case Bug::missing_wait:
      return is_same_missing_wait(facts, finding);
    case Bug::host_memory_in_kernel:
      // One clause serves all of a kernel's pointers, and one region all of a function's kernels.
      return std::ranges::count(facts.pointees, pointee_of(finding)) != 0
                 ? its_words.kernel.function == words.kernel.function
                 : is_same_data && finding.kernel == facts.kernel;
    case Bug::data_race:
      return is_same_data && finding.kernel == facts.kernel;
    case Bug::unwritten_read:
    case Bug::outside_section:
    case Bug::device_pointer_on_host:
    case Bug::freed_while_mapped:
      return is_same_data;
    default:
      return false;
  }
}

}  // namespace ferry::check
