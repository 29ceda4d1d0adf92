// ferry run
#pragma once

#include <map>
#include <string>

#include "cli/cc.hpp"
#include "cli/install_tree.hpp"
#include "cli/process.hpp"

namespace ferry::cli {

/// Becomes the program, with Ferry preloaded and `variables` set. Throws if one has a bad value.
[[noreturn]] void run(const InstallTree& tree, const std::map<std::string, std::string>& variables,
                      Checking checking, const Command& command);

}  // namespace ferry::cli
