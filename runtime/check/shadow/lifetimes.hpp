// How the shadow follows mappings, copies, and the end of host memory.
#pragma once

#include "runtime/check/shadow/records.hpp"
#include "runtime/check/shadow/shadow.hpp"

namespace ferry::check {

// Call these with the records' mutex held.
void on_mapped(DeviceRecords& device, const Transfer& data, Site site);
void on_associated(DeviceRecords& device, const Transfer& data, Site site);
/// `contents` has the device's first value.
void on_declared(DeviceRecords& device, const Transfer& data, const void* contents);
void on_unmapped(DeviceRecords& device, HostAddress host);
void on_attached(DeviceRecords& device, HostAddress slot);
/// `work` is the queued work that the copy belongs to, or 0.
void on_upload(DeviceRecords& device, const Transfer& data, Site site, WorkId work,
               bool for_kernel);
void on_download(DeviceRecords& device, const Transfer& data, Site site, WorkId work);
/// The host has the device's value, whether or not it was copied.
void on_equal(DeviceRecords& device, const Transfer& data, Site site);
void on_device_copy(DeviceAddress to, DeviceRange from, Site site, WorkId work);
/// For memory that no host range stands for.
void on_device_memory(HostRange range, Flags flags);

/// For flags that the end of their stack frame is to clear.
void note_if_on_stack(HostRange range);
void on_free(HostRange block, const char* verb, Site site);
/// The thread's stack below `top` is no longer in use.
void on_frame_end(HostAddress top);

}  // namespace ferry::check
