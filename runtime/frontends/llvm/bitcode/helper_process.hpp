// Runs a program from inside somebody else's process, which may have threads, an MPI library, its
// own ideas about SIGCHLD, and no standard streams.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace ferry::clang::bitcode {

struct HelperOutcome {
  /// Only this tells whether it has succeeded: the process may have taken its status, or ignore it.
  std::vector<char> output;
  /// The start of what it has printed on stderr, or else how it ended, as far as that is known.
  std::string complaint;
};

/// The first word is the program's path. Throws if it cannot be started.
HelperOutcome run_helper(const std::vector<std::string>& command, std::span<const std::byte> input);

}  // namespace ferry::clang::bitcode
