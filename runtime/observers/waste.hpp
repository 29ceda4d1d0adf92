// Follows each range of one device's data through its copies, and finds the ones that did nothing.
// A copy is blamed for one thing at most. Pure bookkeeping, guarded by its owner.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>

#include "runtime/events/event.hpp"

namespace ferry {

enum class Waste : std::uint8_t {
  unchanged_upload,
  unchanged_download,
  round_trip,
  mapped_in_a_loop,
  unused_upload,
  left_mapped
};

class WasteFinder {
 public:
  /// A copy, or a mapping, and what was wrong with it.
  struct Finding {
    Waste waste;
    Site site;
    HostRange range;
    const char* variable;
    bool to_device;
  };
  using Report = std::function<void(const Finding&)>;

  explicit WasteFinder(Report report) : report_(std::move(report)) {}

  /// `contents` is a hash of the host's bytes, for `host_read` and `host_written`.
  void observe(const Event& event, std::uint64_t contents);
  /// Reports what the end of the run shows.
  void finish();

 private:
  struct History {
    /// Of the last copy.
    std::optional<std::uint64_t> contents{};
    bool was_download = false;
    /// The last download, unless it has been blamed.
    std::optional<Finding> download{};
    /// Where the range was last mapped, and how often in a row that was the place.
    Site mapped_at = Site::unknown;
    std::uint32_t mappings = 0;
    std::optional<Finding> live{};
  };

  struct Upload {
    Finding copy;
    std::uint64_t launches_before;
  };
  using Key = std::pair<HostAddress, std::size_t>;

  void on_upload(History& history, Finding copy, std::uint64_t contents);
  void on_download(History& history, Finding copy, std::uint64_t contents);
  void give_up_on_upload(Key range);
  void blame(Finding copy, Waste waste);
  void note_use(HostRange range);

  Report report_;
  std::map<Key, History> ranges_;
  /// Those that no download has used. They are kept apart, so that a download finds each only once.
  std::map<Key, Upload> uploads_;
  std::size_t forget_at_ = std::size_t{1} << 17U;
  std::uint64_t launches_ = 0;
  /// The program's own CUDA or MPI code may use any of the data, unseen.
  bool exposed_ = false;
};

}  // namespace ferry
