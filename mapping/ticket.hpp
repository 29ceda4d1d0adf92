// The only notion of "done".
#pragma once

#include <cstdint>

namespace ferry {

using QueueId = std::uint32_t;

/// A place in a queue. All queues of a device draw from one sequence, so numbers also say which
/// work was planned first. Sequence 0 is always done.
struct Ticket {
  Ticket() = default;
  Ticket(QueueId on, std::uint64_t number) : sequence(number), queue(on) {}

  // In this order, so that a mapping can use the padding.
  std::uint64_t sequence = 0;
  QueueId queue = 0;

  bool operator==(const Ticket&) const = default;
};

}  // namespace ferry
