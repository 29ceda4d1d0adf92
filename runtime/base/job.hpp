// This process's place in an MPI job, as the launcher's variables tell it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace ferry {

/// Nothing outside a job.
std::optional<std::uint64_t> world_rank();

/// "rank 3: ", or empty.
std::string rank_prefix();

}  // namespace ferry
