// This process's place in an MPI job, as the launcher's variables tell it, and in a run.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace ferry {

/// Nothing outside a job.
std::optional<std::uint64_t> world_rank();

/// "rank 3: ", or empty.
std::string rank_prefix();

inline constexpr const char* run_variable = "FERRY_RUN_ID";

/// What the processes of one run share. Unless the variable says, a run is the process that loaded
/// Ferry, with its forks and what it becomes by exec.
std::string run_id();

/// Makes all that this process starts one run, unless it is part of one.
void export_run_id();

}  // namespace ferry
