// Guesses which of Ferry's variables a name was meant to be.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ferry {

/// Empty if the name is right, or is nothing like any: FERRY_ROOT may be the user's own.
std::string_view meant_variable(std::string_view name);

/// Prints a warning for each such name in the environment, and returns them.
std::vector<std::string> warn_of_misspelt_variables();

}  // namespace ferry
