// A Clang program that was built without its offload target runs its regions itself, and never
// calls Ferry. A user who has named a device must learn that.
#pragma once

namespace ferry {

/// For a process that ends without having called Ferry.
void warn_if_device_was_named();

}  // namespace ferry
