// ferry inspect: a file's offload images and entries, and whether this machine can run them.
#pragma once

#include <string>

#include "cli/info.hpp"

namespace ferry::cli {

/// Throws if the file cannot be read, or is not a whole executable or library.
std::string inspect(const InstallTree& tree, const std::string& path, InfoFormat format);

}  // namespace ferry::cli
