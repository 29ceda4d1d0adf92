// Scalars that a queued kernel returns only if it has changed them, on a device that runs host
// code. The queue's own thread compares and copies, so the host may go on using such a variable.
// It has a mutex of its own, which also covers the variables while it reads or writes them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory_resource>
#include <mutex>
#include <utility>

#include "mapping/node_pool.hpp"
#include "mapping/plan.hpp"

namespace ferry {

class ScalarWatch;

/// One submission's use of one variable. Those of a submission form a list.
struct ScalarUse {
  /// A complex long double.
  static constexpr std::size_t most_bytes = 32;
  using Value = std::array<std::byte, most_bytes>;

  ScalarWatch* watch = nullptr;
  ScalarUse* next = nullptr;
  Transfer transfer{};
  /// What the device starts with.
  Value value{};
  /// How often kernels had changed the variable when that was read.
  std::uint64_t changes = 0;
  // The submission sets these two before it queues the step that reads them.
  bool is_sent = false;
  bool is_returned = false;

  [[nodiscard]] bool has_changed() const;
};

class ScalarWatch {
 public:
  /// Reads the variable now.
  ScalarUse& add(const Transfer& transfer, ScalarUse* next);

  // The queue runs these two, each on a whole list.
  /// Gives the device the value that was read, or the one that an earlier kernel has returned
  /// since.
  static void send(ScalarUse* first);
  /// Returns what has changed, and ends the uses.
  static void finish(ScalarUse* first);

 private:
  struct Variable {
    std::size_t uses = 0;
    std::uint64_t changes = 0;
    ScalarUse::Value latest{};
  };
  using Key = std::pair<HostAddress, std::size_t>;
  static Key key_of(const Transfer& transfer) { return {transfer.host.begin, transfer.host.size}; }

  std::mutex mutex_;
  NodePool<ScalarUse> uses_;
  std::pmr::unsynchronized_pool_resource memory_;
  std::pmr::map<Key, Variable> variables_{&memory_};
};

}  // namespace ferry
