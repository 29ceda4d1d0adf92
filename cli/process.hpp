// Starting other programs. No shell is involved, so arguments stay as they are.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace ferry::cli {

using Command = std::vector<std::string>;

/// The file that the name would run; empty if there is none.
std::filesystem::path find_program(const std::string& name);

/// Becomes the program. If that fails it says why, and exits with 126 or 127 as a shell would.
[[noreturn]] void execute(const Command& command);

/// What the command prints, in the C locale. Throws if it cannot be started.
std::string output_of(const Command& command);

/// As one would type it into a shell.
std::string shell_text(const Command& command);

}  // namespace ferry::cli
