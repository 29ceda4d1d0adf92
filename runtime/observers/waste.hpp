// Follows each range of one device's data through its copies, and finds the ones that did nothing.
// A copy is blamed for one thing at most. Pure bookkeeping, guarded by its owner.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>

#include "mapping/plan.hpp"

namespace ferry {

struct ProfileRow;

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
    const ProfileRow* row;
    HostRange range;
    const char* variable;
    bool to_device;
  };
  using Report = std::function<void(const Finding&)>;

  explicit WasteFinder(Report report) : report_(std::move(report)) {}

  /// A kernel, or a copy within the device.
  void note_launch() { ++launches_; }
  void note_exposure() { exposed_ = true; }
  void note_mapped(const ProfileRow* row, const Transfer& data);
  void note_unmapped(HostRange range);
  /// A download of all or part of what was uploaded uses it.
  void note_use(HostRange range);
  /// `contents` is a hash of the host's bytes.
  void note_upload(const ProfileRow* row, const Transfer& data, std::uint64_t contents);
  void note_download(const ProfileRow* row, const Transfer& data, std::uint64_t contents);
  /// Reports what the end of the run shows.
  void finish();

 private:
  struct History {
    /// Of the last copy.
    std::optional<std::uint64_t> contents{};
    bool was_download = false;
    /// The last download, unless it has been blamed.
    std::optional<Finding> download{};
    /// How often each line has mapped the range, since several in one loop may take turns.
    std::map<const ProfileRow*, std::uint64_t> mappings{};
    /// The line that did so last, and whether that is in a loop.
    const ProfileRow* mapped_at = nullptr;
    bool is_in_loop = false;
    std::optional<Finding> live{};
  };

  struct Upload {
    Finding copy;
    std::uint64_t launches_before;
  };
  using Key = std::pair<HostAddress, std::size_t>;

  History& history_of(HostRange range);
  void give_up_on_upload(Key range);
  void blame(Finding copy, Waste waste);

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
