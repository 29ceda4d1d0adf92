// Accesses to memory that is not their side's.
#pragma once

#include <optional>

#include "mapping/address.hpp"

namespace ferry::check {

/// A kernel's access to what is not all device memory. That is right for constants, the stacks and
/// the heap of kernels, and the OpenMP runtime's data. For a global that GCC's code names by its
/// host address, it returns where the shadow of the device's value is.
std::optional<HostAddress> check_kernels_access(HostRange range, const char* verb, Site site);
/// What that can find. Call them with the records' mutex held.
void report_outside_section(HostRange range, const char* verb, Site site);
void report_host_memory(HostRange range, const char* verb, Site site);

/// Under `requires unified_shared_memory`, the host may use what the program has allocated on a
/// device.
bool is_shared_with_host(HostRange range);
/// The host's access to device memory.
void check_hosts_access(HostRange range, const char* verb, Site site);

}  // namespace ferry::check
