// All tasks of a graph with their edges, for Graphviz. Guarded by the graph's mutex.
#pragma once

#include <map>
#include <set>

#include "runtime/tasks/task.hpp"

namespace ferry::graph {

class History {
 public:
  /// Again for each respawn, and once it has failed.
  void note(const Task& task);
  [[nodiscard]] std::string as_dot() const;

 private:
  struct Entry {
    std::string label;
    bool is_for_device = false;
    bool has_failed = false;
    std::set<std::uint64_t> predecessors;
  };
  std::map<std::uint64_t, Entry> entries_;
};

}  // namespace ferry::graph
