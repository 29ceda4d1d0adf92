// On a device that runs host code, a kernel's fault is a signal.
#pragma once

namespace ferry {

/// From now on such a signal is reported with the kernel and its launch. Any other, and that one
/// too, still goes to the handler that the program had.
void report_kernel_faults();

}  // namespace ferry
