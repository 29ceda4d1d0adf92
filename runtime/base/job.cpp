#include "runtime/base/job.hpp"

#include <cstdlib>

#include "runtime/base/text.hpp"
#include "runtime/base/values.hpp"

namespace ferry {

std::optional<std::uint64_t> world_rank() {
  const auto number = [](const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? std::nullopt : parse_count(value);
  };
  for (const char* name :
       {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "MV2_COMM_WORLD_RANK"}) {
    if (const auto rank = number(name)) return rank;
  }
  // Slurm numbers a plain batch script too.
  return number("SLURM_STEP_NUM_TASKS").value_or(1) > 1 ? number("SLURM_PROCID") : std::nullopt;
}

std::string rank_prefix() {
  const auto rank = world_rank();
  return rank ? text("rank {}: ", *rank) : "";
}

}  // namespace ferry
