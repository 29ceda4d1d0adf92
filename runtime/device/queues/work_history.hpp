// The last few operations of a queue, kept for a dump of what is pending. Guarded by the device's
// mutex.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>
#include "mapping/address.hpp"

namespace ferry {

struct Work {
  /// Of its last ticket.
  std::uint64_t sequence = 0;
  const char* action = "";
  /// A program is unloaded only once its work is done, so the name lasts long enough.
  std::string_view kernel{};
  /// The kernel's code, on a device that runs host code.
  HostAddress function = 0;
  Site site = Site::unknown;
  std::uint64_t bytes_to_device = 0;
  std::uint64_t bytes_to_host = 0;
};

class WorkHistory {
 public:
  void add(const Work& work) {
    Work& oldest = recent_[count_++ % recent_.size()];
    forgotten_sequence_ = oldest.sequence;
    oldest = work;
  }

  /// The oldest first.
  [[nodiscard]] std::vector<Work> after(std::uint64_t completed) const;
  [[nodiscard]] bool forgot_after(std::uint64_t completed) const {
    return forgotten_sequence_ > completed;
  }

 private:
  std::array<Work, 16> recent_{};
  std::size_t count_ = 0;
  std::uint64_t forgotten_sequence_ = 0;
};

struct PendingWork {
  std::string queue;
  /// There is earlier work too.
  bool is_partial;
  std::vector<Work> work;
};

// These read the program's files, so call them without the mutex.

/// For each queue, a line that names it and a line for each operation.
std::vector<std::string> describe(const std::vector<PendingWork>& pending);
/// A line for each kernel among it that may have faulted. If one of the `running` functions is a
/// kernel's, it alone is to blame.
std::vector<std::string> describe_suspects(const std::vector<PendingWork>& pending,
                                           const std::vector<HostAddress>& running = {});

}  // namespace ferry
