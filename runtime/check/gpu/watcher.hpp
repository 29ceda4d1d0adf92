// The checker's side of a run on the virtual GPU, whose kernels need no instrumentation.
#pragma once

#include <string_view>

#include "runtime/events/event.hpp"

namespace ferry::check::gpu {

/// The checker runs on no other device than the host's and the virtual GPU.
inline bool is_virtual(std::string_view label) { return !label.starts_with("host"); }

/// Notes the device memory that has no shadow. Call it with the records' mutex held.
void follow(const Event& event);

}  // namespace ferry::check::gpu
