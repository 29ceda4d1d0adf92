// ferry info
#pragma once

#include <cstdint>
#include <string>

#include "cli/install_tree.hpp"

namespace ferry::cli {

enum class InfoFormat : std::uint8_t { text, json };

/// The plugins, their devices or why they have none, and the settings in force.
std::string info(const InstallTree& tree, InfoFormat format);

}  // namespace ferry::cli
