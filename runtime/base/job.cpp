#include "runtime/base/job.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <fstream>

#include "runtime/base/text.hpp"
#include "runtime/base/values.hpp"

namespace ferry {
namespace {

pid_t first_process() {
  static const pid_t process = getpid();
  return process;
}

/// Before the program can fork. Another constructor may have asked already.
[[gnu::constructor]] void note_first_process() { first_process(); }

std::string given_run_id() {
  const char* value = std::getenv(run_variable);
  return value == nullptr ? "" : std::string(trimmed(value));
}

/// In ticks since the boot. It tells processes of the same id apart, as each container has them.
std::string start_time_of(pid_t process) {
  std::string status;
  std::getline(std::ifstream(text("/proc/{}/stat", process)), status, '\0');
  // The fields are counted from the end of the program's name, which may have spaces.
  constexpr std::size_t field = 20;
  const std::vector<std::string> fields = split(status.substr(status.rfind(')') + 1), ' ');
  return fields.size() > field ? fields[field] : "";
}

}  // namespace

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

std::string run_id() {
  static const auto* const id = new std::string(
      given_run_id().empty() ? text("{}-{}", first_process(), start_time_of(first_process()))
                             : given_run_id());
  return *id;
}

void export_run_id() {
  if (!given_run_id().empty()) return;
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  setenv(run_variable, text("{}-{}", getpid(), now.count()).c_str(), 1);
}

}  // namespace ferry
