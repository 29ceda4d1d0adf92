// The last few operations of a queue, kept for a dump of what is pending. Guarded by the device's
// mutex.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ferry {

struct Work {
  /// Of its last ticket.
  std::uint64_t sequence = 0;
  const char* action = "";
  /// A program is unloaded only once its work is done, so the name lasts long enough.
  std::string_view kernel{};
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

  /// A line for each operation after `completed`, the oldest first.
  [[nodiscard]] std::vector<std::string> describe_after(std::uint64_t completed) const;

 private:
  std::array<Work, 16> recent_{};
  std::size_t count_ = 0;
  std::uint64_t forgotten_sequence_ = 0;
};

}  // namespace ferry
