// The files of /proc have no size, so they cannot be mapped.
#pragma once

#include <string>

namespace ferry {

/// Empty if it cannot be read.
std::string read_proc_file(const char* path);

}  // namespace ferry
