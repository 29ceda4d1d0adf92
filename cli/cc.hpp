// ferry cc
#pragma once

#include <string>

#include "cli/install_tree.hpp"
#include "cli/process.hpp"

namespace ferry::cli {

enum class Checking : std::uint8_t { off, on };

/// The compiler's command with Ferry's flags added. `device` is host, cuda, or empty for the
/// default.
Command compiler_command(const InstallTree& tree, const std::string& device, Checking checking,
                         const Command& command);

}  // namespace ferry::cli
