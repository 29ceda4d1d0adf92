// The only notion of "done".
#pragma once

#include <cstdint>

namespace ferry {

using QueueId = std::uint32_t;

/// A place in a queue. All queues of a device draw from one sequence, so numbers also say which
/// work was planned first. Sequence 0 is always done.
struct Ticket {
  QueueId queue = 0;
  std::uint64_t sequence = 0;

  bool operator==(const Ticket&) const = default;
};

}  // namespace ferry
