// Bytes that were never written stay so wherever a copy takes them.
#pragma once

#include <vector>

#include "runtime/check/report/findings.hpp"

namespace ferry::check {

// Ranges are in the shadow.
std::vector<HostRange> unwritten_parts(HostRange range);
/// The copy at `site` has brought these `unwritten_parts` of `source` to `target`.
void pass_unwritten_on(const std::vector<HostRange>& parts, HostRange source, HostAddress target,
                       Site site);
/// Likewise for bytes that have come from another process.
void receive_unwritten(const std::vector<HostRange>& parts, Site site);

/// Notes in the finding which copy has brought the byte, if one has. Call it with the records'
/// mutex held.
void trace_unwritten(HostAddress shadow, Finding& finding);

}  // namespace ferry::check
