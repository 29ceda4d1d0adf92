// How the shadow follows mappings, copies, and the end of host memory.
#pragma once

#include "runtime/check/shadow/records.hpp"
#include "runtime/check/shadow/shadow.hpp"

namespace ferry::check {

// Call these with the records' mutex held.
void on_mapped(DeviceRecords& device, const Event& event);
void on_unmapped(DeviceRecords& device, HostAddress host);
void on_attached(DeviceRecords& device, HostAddress slot);
/// `work` is the queued work that the copy belongs to, or 0.
void on_upload(DeviceRecords& device, const Event& event, WorkId work, bool for_kernel);
void on_download(DeviceRecords& device, const Event& event, WorkId work);
/// The host has the device's value, whether or not it was copied.
void on_equal(DeviceRecords& device, const Event& event);
void on_device_copy(const Event& event, WorkId work);
/// For memory that no host range stands for.
void on_device_memory(HostRange range, Flags flags);

void on_free(HostRange block, const char* verb, Site site);
/// The thread's stack below `top` is no longer in use.
void on_frame_end(HostAddress top);

}  // namespace ferry::check
