// Findings: each cause is reported once, unless the user has suppressed it. docs/checking.md lists
// the kinds.
#pragma once

#include <optional>
#include <string_view>

#include "runtime/check/shadow/records.hpp"

namespace ferry::check {

enum class Bug : std::uint8_t {
  stale_host_read,
  stale_device_read,
  unwritten_read,
  host_memory_in_kernel,
  outside_section,
  device_pointer_on_host,
  missing_wait,
  freed_while_mapped,
  beyond_allocation,
  left_mapped,
  data_race,
  equal_writes,
};

/// A note does not change the exit status.
constexpr bool is_note(Bug bug) { return bug == Bug::left_mapped || bug == Bug::equal_writes; }

/// In that order.
inline constexpr std::array<std::string_view, 12> bug_names{
    "stale-host-read",       "stale-device-read",  "unwritten-read",
    "host-memory-in-kernel", "outside-section",    "device-pointer-on-host",
    "missing-wait",          "freed-while-mapped", "beyond-allocation",
    "left-mapped",           "data-race",          "equal-writes"};

inline constexpr int status_with_findings = 66;

/// A race comes with its words: see gpu/race_words.hpp.
struct RaceWords {
  std::string variable;
  std::string element;
  std::array<std::string, 2> threads;
  std::string message;
  std::string mend;
};

/// The facts, gathered where it happens. Words come later, on a thread that can name the variable.
struct Finding {
  Bug bug;
  Site site;
  /// "reads", "frees" and the like.
  const char* verb = "";
  bool in_kernel = false;
  /// In the host's terms, where it has any.
  HostRange data{};
  std::optional<Mapped> mapping{};
  bool mapping_has_ended = false;
  /// The last write on the other side, the queued work, or the allocation.
  Site other = Site::unknown;
  /// For `missing_wait`: OpenACC's queues of the earlier work and of the access.
  std::optional<int> queue{};
  std::optional<int> own_queue{};
  HostRange allocation{};
  /// Filled in by `report`.
  Site kernel = Site::unknown;
  std::vector<Site> callers{};

  /// For a stale read: all that has written the mapping's newer values.
  std::vector<Site> writers{};
  /// For `unwritten_read`: the mapping that a copy has taken the bytes from. `other` is that copy.
  std::optional<Mapped> source{};
  /// For `missing_wait`: the earlier work, the latest that there was, and the former's request.
  WorkId work = 0;
  WorkId newest_work = 0;
  const WorkOrder::Request* request = nullptr;
  /// For `host_memory_in_kernel`: all the data that the kernel reaches so and that needs the same
  /// clause.
  std::vector<HostRange> pointees{};
  /// Of the device's copy, which a library too can be given.
  bool on_device = false;
  std::optional<RaceWords> race{};

  /// The one whose directive is to be mended; null if there is none.
  [[nodiscard]] const Mapped* blamed_mapping() const {
    return source ? &*source : mapping ? &*mapping : nullptr;
  }
};

/// Reads the settings. Ends the process if a file that they name will not do.
void start_findings();

/// False once that place has been seen with that bug, which spares gathering the facts again.
bool is_new(Bug bug, Site site);
/// A quick look, which does not count as seeing it. It may miss what other threads have seen.
bool has_seen(Bug bug, Site site);
/// Call it with the records' mutex held. A kernel's findings wait for `flush_findings`.
void report(Finding finding);
void flush_findings();

/// False in a forked child, until it has a finding.
bool has_own_findings();
/// Prints the summary. Returns whether there were findings.
bool finish_findings();
/// If there are findings, ends the process with that reason and their summary.
void stop_at_findings(std::string_view reason);

/// Mends are in the language of the directive or routine that was last used.
void note_language(std::string_view directive);

}  // namespace ferry::check
